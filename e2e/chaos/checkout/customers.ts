import { setTimeout as sleep } from "node:timers/promises";
import { LIMITED_PRODUCT } from "../books";
import { type Browser, insist, inTime } from "../browser/browsers";
import { HABIT_SHARES, HABITS } from "../browser/habits";
import { openTab, type Tab } from "../browser/tab";
import { CHALLENGED_CARD, DECLINED_CARD, GOOD_CARD, SLOW_REFUND_CARD } from "../cards";
import { namesOf } from "../random";
import type { Stage } from "../workload";
import { checkoutPage } from "./page";

const PRODUCT_SHARES = { "field-guide": 3, "icon-set": 2, [LIMITED_PRODUCT]: 1 };
const CARD_SHARES = {
  [GOOD_CARD]: 8,
  [SLOW_REFUND_CARD]: 3,
  [DECLINED_CARD]: 2,
  pm_card_visa_chargeDeclinedInsufficientFunds: 1,
  [CHALLENGED_CARD]: 5,
  pm_card_threeDSecureRequiredChargeDeclined: 1,
};

const REDIRECT_SHARE = 12;
/** News of a failed debit whose webhook is lost may take a day, and its customer does not wait. */
const LOOKS_AT_A_FAILED_DEBIT = 5;
const LOOK_INTERVAL_MS = 200;

export function createCustomers(stage: Stage) {
  const { shop, menu, tally, random, browsers, testimony, failovers } = stage;
  const countReorder = tally.declare("After a failed debit", ["orders again"]);
  const countHabit = tally.declare("Customers", namesOf(HABIT_SHARES));
  const drawHabit = random.fork("habits").deck(HABIT_SHARES);
  const drawProduct = random.fork("products").deck(PRODUCT_SHARES);
  const drawMeans = random.fork("means").deck<string>({
    ...Object.fromEntries(menu.methods.map((method) => [method, 2])),
    ...Object.fromEntries(menu.redirects.map((it) => [it, REDIRECT_SHARE / menu.redirects.length])),
    ...{ [menu.goodDebit]: 2, [menu.failingDebit]: 3, [menu.returnedDebit]: 1 },
    ...CARD_SHARES,
  });
  const cartIds = new Set<string | null>();

  /** The bank answers at once here, so that no lane waits for it. */
  async function orderAgain(browser: Browser, orderId: string): Promise<void> {
    const { api, random, signal } = browser;
    const intent = shop.simulator
      .intents()
      .findLast((it) => it.metadata.order_id === orderId && it.status === "processing");
    if (intent) shop.simulator.settleDebit(intent.id, "failed");
    for (let looks = 0; looks < LOOKS_AT_A_FAILED_DEBIT; looks++) {
      await sleep(LOOK_INTERVAL_MS, undefined, { signal });
      const order = await api.orders.get.query({ orderId }, inTime()).catch(() => {});
      if (order?.status !== "canceled") continue;
      if (!(await api.cart.reorder.mutate({ orderId }, inTime()).catch(() => {}))) continue;
      await HABITS.waits({
        browser,
        firstMeans: random.pick(menu.methods),
        openTab: () => openTab(browser, checkoutPage),
        count: () => countReorder("orders again"),
      });
      return;
    }
  }

  /** One new guest's whole visit. */
  async function visit(turn: number): Promise<void> {
    const [habit, firstMeans, productId] = [drawHabit(), drawMeans(), drawProduct()];
    const description = `Customer ${turn}, who ${habit}, with ${firstMeans}`;
    await browsers.visit({ description, testimony }, async (browser) => {
      const item = { productId, quantity: browser.random.pick([1, 2]) };
      const cart = await insist(browser, (options) =>
        browser.api.cart.setItem.mutate(item, options),
      );
      cartIds.add(cart.id);
      // These guests pay moments after they come, so a failover would otherwise forget them all.
      if (turn % 3 === 1) await failovers.copied();
      const tabs: Tab[] = [];
      await HABITS[habit]({
        browser,
        firstMeans,
        openTab() {
          const tab = openTab(browser, checkoutPage);
          tabs.push(tab);
          return tab;
        },
        count: () => countHabit(habit),
      });
      const answer = tabs.at(-1)?.runner.state.answer;
      if (firstMeans === menu.failingDebit && answer?.status === "processing" && answer.orderId)
        await orderAgain(browser, answer.orderId);
    });
  }

  return { visit, cartIds };
}
