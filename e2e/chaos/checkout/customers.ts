import { LIMITED_PRODUCT } from "../books";
import { insist } from "../browser/browsers";
import { HABIT_SHARES, HABITS } from "../browser/habits";
import { openTab } from "../browser/tab";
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

export function createCustomers({ tally, random, browsers, testimony, failovers }: Stage) {
  const countHabit = tally.declare("Customers", namesOf(HABIT_SHARES));
  const drawHabit = random.fork("habits").deck(HABIT_SHARES);
  const drawProduct = random.fork("products").deck(PRODUCT_SHARES);
  const drawCard = random.fork("cards").deck(CARD_SHARES);
  const cartIds = new Set<string | null>();

  /** One new guest's whole visit. */
  async function visit(turn: number): Promise<void> {
    const [habit, firstCard, productId] = [drawHabit(), drawCard(), drawProduct()];
    const description = `Customer ${turn}, who ${habit}, with ${firstCard}`;
    await browsers.visit({ description, testimony }, async (browser) => {
      const item = { productId, quantity: browser.random.pick([1, 2]) };
      const cart = await insist(browser, (options) =>
        browser.api.cart.setItem.mutate(item, options),
      );
      cartIds.add(cart.id);
      // These guests pay moments after they come, so a failover would otherwise forget them all.
      if (turn % 3 === 1) await failovers.copied();
      await HABITS[habit]({
        browser,
        firstCard,
        openTab: () => openTab(browser, checkoutPage),
        count: () => countHabit(habit),
      });
    });
  }

  return { visit, cartIds };
}
