import type { Page } from "@playwright/test";
import { payButton, reachCheckout } from "@/e2e/browser/shopper";
import type { Shop } from "@/e2e/support/shop";
import { withBrowser, withPage } from "../browser";
import { stripeAt, timeStripesRecipe } from "../direct-calls";
import { interleave, ratio, warmUp } from "../measure";
import {
  assertOk,
  expectingCharges,
  prepareCheckout,
  sendHeadStart,
  timePayment,
} from "../purchase";
import { inShop, type Scenario, STRIPE_LATENCY_MS } from "../scenario";

const SERVER_WARM_UP_ROUNDS = 50;
const WARM_UP_ROUNDS = 2;
const ROUNDS = 11;
const RECEIPT_TIMEOUT_MS = 30_000;

/** What a new guest waits, against the two calls of Stripe's own recipe, made with no browser. */
export const click: Scenario = {
  name: "click",
  run: inShop({ servers: 1 }, (shop) =>
    withBrowser(async (browser) => {
      const stripe = stripeAt(shop.simulator);
      const direct = () => timeStripesRecipe(shop, stripe);
      const app = () => expectingCharges(shop, 1, () => withPage(browser, shop, timeClick));
      await warmUp(SERVER_WARM_UP_ROUNDS, { direct, server: () => timePayAfterHeadStart(shop) });
      await warmUp(WARM_UP_ROUNDS, { app });
      shop.simulator.setLatency(STRIPE_LATENCY_MS);
      const ms = await interleave(ROUNDS, { app, direct });
      return [
        ratio("Pay to the receipt in a browser / two calls to Stripe", ms.app, ms.direct, 1.2),
      ];
    }),
  ),
};

async function timePayAfterHeadStart(shop: Shop): Promise<number> {
  const checkout = await prepareCheckout(shop);
  assertOk(await sendHeadStart(checkout));
  return timePayment(shop, checkout);
}

async function timeClick(page: Page): Promise<number> {
  await reachCheckout(page);
  // A customer types for longer than the page takes to finish loading.
  await page.waitForLoadState("networkidle");
  const stopwatch = await page.evaluateHandle(startStopwatch, RECEIPT_TIMEOUT_MS);
  await payButton(page).click();
  return stopwatch.evaluate(({ ms }) => ms);
}

/** Runs in the page, so that Playwright's own delays are left out. Stops at the receipt's frame. */
function startStopwatch(timeoutMs: number) {
  const ms = new Promise<number>((resolve, reject) => {
    let clickedAt = Number.NaN;
    addEventListener("click", (event) => (clickedAt = event.timeStamp), { once: true });
    new MutationObserver(() => {
      if (document.querySelector("h1")?.textContent !== "Thank you for your order") return;
      if (!document.querySelector("[aria-label='Order details']")) return;
      requestAnimationFrame(() => resolve(performance.now() - clickedAt));
    }).observe(document.body, { childList: true, subtree: true });
    setTimeout(() => reject(new Error("No receipt came")), timeoutMs);
  });
  return { ms };
}
