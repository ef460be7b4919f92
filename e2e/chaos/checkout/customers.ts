import { setTimeout as sleep } from "node:timers/promises";
import { createTRPCClient, httpLink } from "@trpc/client";
import type { Inputs } from "@/app/_lib/api";
import type { AppRouter } from "@/server/trpc/router";
import { namesOf } from "../random";
import type { Stage } from "../workload";
import { answerChallenges, REACTION_SHARES } from "./challenge";
import { GOOD_CARD, HABIT_SHARES, HABITS } from "./habits";
import { type Browser, TIMINGS } from "./tab";
import type { Testimony } from "./testimony";

export const LIMITED_PRODUCT = "numbered-print";
const PRODUCT_SHARES = { "field-guide": 3, "icon-set": 2, [LIMITED_PRODUCT]: 1 };
const CARD_SHARES = {
  [GOOD_CARD]: 11,
  pm_card_visa_chargeDeclined: 2,
  pm_card_visa_chargeDeclinedInsufficientFunds: 1,
  pm_card_threeDSecure2Required: 5,
  pm_card_threeDSecureRequiredChargeDeclined: 1,
};

/** Far longer than any outage in a run, so a customer who waits this long is stuck. */
const PATIENCE_MS = 120_000;

export function createCustomers(stage: Stage, testimony: Testimony) {
  const { tally, network, shop } = stage;
  const countHabit = tally.declare("Customers", namesOf(HABIT_SHARES));
  const countReaction = tally.declare("At 3-D Secure", namesOf(REACTION_SHARES));
  const drawHabit = stage.random.fork("habits").deck(HABIT_SHARES);
  const drawReaction = stage.random.fork("reactions").deck(REACTION_SHARES);
  const drawProduct = stage.random.fork("products").deck(PRODUCT_SHARES);
  const drawCard = stage.random.fork("cards").deck(CARD_SHARES);
  const apisByCart = new Map<string, Browser["api"]>();
  const stuck: string[] = [];

  function react() {
    const reaction = drawReaction();
    countReaction(reaction);
    return reaction;
  }

  function openBrowser(turn: number, closing: AbortController): Browser {
    const random = stage.random.fork(turn);
    const fetch = network.connect(turn, testimony.overhear);
    const link = httpLink({ url: "/api/trpc", fetch: (url, init) => fetch(String(url), init) });
    return {
      api: createTRPCClient<AppRouter>({ links: [link] }),
      random,
      testimony,
      signal: closing.signal,
      tokenize: shop.simulator.createToken,
      challenge: answerChallenges(stage, { random, react, leave: () => closing.abort() }),
    };
  }

  /** One new guest's whole visit. */
  async function visit(turn: number): Promise<void> {
    const [habit, firstCard, productId] = [drawHabit(), drawCard(), drawProduct()];
    const closing = new AbortController();
    const browser = openBrowser(turn, closing);
    const patience = setTimeout(() => {
      stuck.push(`Customer ${turn}, who ${habit}, with ${firstCard}`);
      closing.abort();
    }, PATIENCE_MS);
    try {
      const cart = await fillCart(browser, { productId, quantity: browser.random.pick([1, 2]) });
      apisByCart.set(cart.id, browser.api);
      await HABITS[habit]({ browser, firstCard, count: () => countHabit(habit) });
    } catch (error) {
      if (!closing.signal.aborted) throw error;
    } finally {
      clearTimeout(patience);
      closing.abort();
    }
  }

  return { visit, apisByCart, stuck };
}

async function fillCart({ api, signal }: Browser, item: Inputs["cart"]["setItem"]) {
  for (;;) {
    try {
      return await api.cart.setItem.mutate(item, {
        signal: AbortSignal.timeout(TIMINGS.tryTimeoutMs),
      });
    } catch {
      await sleep(TIMINGS.firstBackoffMs, undefined, { signal });
    }
  }
}
