import { setTimeout as sleep } from "node:timers/promises";
import { GOOD_CARD } from "../cards";
import type { Means } from "../means";
import type { Browser } from "./browsers";
import type { Tab } from "./tab";

const MAX_TRIES = 3;
/** About as long as a payment takes under load. */
const MAX_INTERRUPTION_DELAY_MS = 800;

export const HABIT_SHARES = {
  waits: 9,
  "pays in two tabs": 3,
  "duplicates the tab": 2,
  reloads: 2,
  cancels: 2,
  "walks away": 2,
};
export type Habit = keyof typeof HABIT_SHARES;

export interface Visit {
  browser: Browser;
  openTab(): Tab;
  firstMeans?: Means;
  /** Called only if the habit came into play, as a payment may end before it is interrupted. */
  count(): void;
}

/** Each resolves when the customer has no more to do. */
export const HABITS: Record<Habit, (visit: Visit) => Promise<unknown>> = {
  async waits(visit) {
    const tab = await clickPay(visit);
    if (tab.runner.state.key) visit.count();
    await seeThrough(tab);
  },

  async "pays in two tabs"(visit) {
    // Opened before the first click, so that it knows nothing of that payment and makes its own key.
    const second = visit.openTab();
    if (!(await second.offersPayment())) return;
    const first = await clickPay(visit);
    await someMoment(visit.browser);
    second.pay(visit.browser.random.pick(visit.browser.menu.methods));
    visit.count();
    await Promise.all([first, second].map(seeThrough));
  },

  "duplicates the tab": interrupting((tab) => [tab, tab.duplicate()]),

  reloads: interrupting((tab) => {
    tab.runner.close();
    return [tab.duplicate()];
  }),

  cancels: interrupting((tab) => {
    tab.runner.cancel();
    return [tab];
  }),

  "walks away": interrupting(() => []),
};

/** `interrupt` runs in the middle of the first payment, and returns the tabs that stay open. */
function interrupting(interrupt: (tab: Tab) => Tab[]) {
  return async (visit: Visit) => {
    const tab = await clickPay(visit);
    await someMoment(visit.browser);
    if (!tab.runner.state.key) return seeThrough(tab);
    visit.count();
    return Promise.all(interrupt(tab).map(seeThrough));
  };
}

async function clickPay({ openTab, firstMeans = GOOD_CARD }: Visit): Promise<Tab> {
  const tab = openTab();
  if (await tab.offersPayment()) tab.pay(firstMeans);
  return tab;
}

/** Squared, so that the early steps are hit on a fast machine too. */
export function someMoment({ random, signal }: Browser): Promise<void> {
  return sleep(random.next() ** 2 * MAX_INTERRUPTION_DELAY_MS, undefined, { signal });
}

/** A customer who is told "failed" pays again, which is what makes a false one costly. */
export async function seeThrough(tab: Tab): Promise<void> {
  for (let tries = 1; (await tab.offersPayment()) && tries < MAX_TRIES; tries++) tab.pay(GOOD_CARD);
}
