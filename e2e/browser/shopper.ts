import { expect, type Page, type Route } from "@playwright/test";
import type { Shop } from "../support/shop";

export const PAY_URL = "**/api/trpc/checkout.pay";
export const CART_URL = "**/api/trpc/cart.get*";

export const CONFIRMING = "We're confirming your payment";

export const CARDS = {
  good: "4242 4242 4242 4242",
  declined: "4000 0000 0000 0002",
  challenged: "4000 0000 0000 3220",
};

export const payButton = (page: Page) => page.getByRole("main").locator("button[type=submit]");
export const status = (page: Page) => page.getByRole("main").getByRole("status");
export const alerts = (page: Page) => page.getByRole("main").getByRole("alert");
export const challenge = (page: Page) =>
  page.getByRole("dialog", { name: "Confirm with your bank" });
export const button = (page: Page, name: string) => page.getByRole("button", { name });
export const heading = (page: Page, name: string) => page.getByRole("heading", { name });
export const receiptHeading = (page: Page) => heading(page, "Thank you for your order");
export const paidHeading = (page: Page) => heading(page, "Your payment went through");

/** Goes through the API with the browser's cookies, as another tab of the same customer would. */
export async function setCartItem(page: Page, productId = "field-guide", quantity = 1) {
  const reply = await page.request.post("/api/trpc/cart.setItem", {
    data: { productId, quantity },
  });
  await expect(reply).toBeOK();
}

export async function fillForm(page: Page, card = CARDS.good) {
  await page.getByLabel("Email").fill("buyer@example.com");
  await fillCard(page, card);
}

export async function fillCard(page: Page, card = CARDS.good) {
  await page.getByLabel("Card number").fill(card);
  await page.getByLabel("Expiry date").fill("12/49");
  await page.getByLabel("Security code").fill("123");
}

/** Ends on a checkout for one $19 download, filled in and ready for the click. */
export async function reachCheckout(page: Page, card = CARDS.good) {
  await setCartItem(page);
  await page.goto("/checkout");
  await expect(payButton(page)).toBeEnabled();
  await fillForm(page, card);
}

export async function payWith(page: Page, card: string) {
  await fillForm(page, card);
  await payButton(page).click();
}

/** A tab opened by script starts with a copy of sessionStorage, exactly as a duplicated one does. */
export async function duplicateTab(page: Page): Promise<Page> {
  const opened = page.waitForEvent("popup");
  await page.evaluate(() => void window.open(location.href));
  return opened;
}

/** Playwright keeps every tab visible. This event is all that a page gets when the customer is back. */
export async function returnToTab(page: Page) {
  await page.evaluate(() =>
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true })),
  );
}

/** Pays, lets the server finish, and withholds its reply. Resolves to the request, still open. */
export async function payWithoutReply(page: Page, url = PAY_URL): Promise<Route> {
  const intercepted = new Promise<Route>((resolve) => page.route(url, resolve, { times: 1 }));
  await payButton(page).click();
  const route = await intercepted;
  await route.fetch();
  return route;
}

/** Stripe has charged, and the server has not heard yet. */
export function holdMidPayment({ simulator }: Shop) {
  const hold = simulator.hold({ on: "confirm_intent", at: "after" });
  // The reconciler would otherwise find the charge by itself, whenever its turn happened to come.
  for (const on of ["retrieve_intent", "list_events"] as const) {
    simulator.addFault({ on, effect: "unavailable", times: Infinity });
  }
  return {
    reached: hold.reached,
    release() {
      simulator.clearFaults();
      hold.release();
    },
  };
}

/** Pays, and resolves once Stripe has charged. The server hears of it only on `release`. */
export async function payAndHold(page: Page, shop: Shop) {
  const hold = holdMidPayment(shop);
  await payButton(page).click();
  await hold.reached;
  return hold;
}

/** Keeps matching requests from leaving until the returned function is called. */
export async function delayRequests(page: Page, url: string): Promise<() => void> {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(url, (route) => released.then(() => route.fallback()));
  return release;
}
