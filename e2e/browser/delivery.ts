import { expect, type Page } from "@playwright/test";
import { payButton, setCartItem } from "./shopper";

export const QUOTE_URL = "**/api/trpc/checkout.quote";

export const summary = (page: Page) => page.getByRole("region", { name: "Your order" });
export const codeField = (page: Page) => page.getByLabel("Discount code");

/** By the fields' labels. */
export const ADDRESS = {
  "Full name": "Test Buyer",
  "Street address": "1 Test Street",
  "City or town": "Albany",
  "State or region": "ny",
  "Postal code": "12207",
};

/** Ends on an empty checkout for one $28 mug. */
export async function reachShippedCheckout(page: Page) {
  await setCartItem(page, "stoneware-mug");
  await page.goto("/checkout");
  // Until there is an address the button is held, but no longer `disabled`.
  await expect(payButton(page)).toHaveJSProperty("disabled", false);
}

export async function fillAddress(page: Page, country = "US", address = ADDRESS) {
  await page.getByLabel("Country").selectOption(country);
  for (const [label, text] of Object.entries(address)) await page.getByLabel(label).fill(text);
}

export async function expectPayable(page: Page, label: string) {
  await expect(payButton(page)).toHaveText(label);
  await expect(payButton(page)).toBeEnabled();
}
