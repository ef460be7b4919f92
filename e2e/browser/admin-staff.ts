import { expect, type Page } from "@playwright/test";
import { addStaff, password } from "../support/accounts";
import type { Shop } from "../support/shop";
import { test as base } from "./fixtures";

export const test = base.extend<object, { staffEmail: string }>({
  staffEmail: [async ({ shop }, use) => use(await addStaff(shop)), { scope: "worker" }],
});

export async function authenticate(
  page: Page,
  shop: Shop,
  path: "sign-in" | "sign-up",
  email: string,
) {
  const reply = await page.request.post(`${shop.url}/api/auth/${path}/email`, {
    headers: { origin: shop.url },
    data: { name: "", email, password },
  });
  await expect(reply).toBeOK();
}

export const panel = (page: Page) => page.getByRole("region", { name: "Refund", exact: true });
export const amount = (page: Page) => panel(page).getByLabel("Amount");
export const refundButton = (page: Page) => panel(page).getByRole("button", { name: /^Refund/ });

/** Sends the refund that the form holds. */
export async function refund(page: Page) {
  await refundButton(page).click();
  await panel(page).getByRole("button", { name: "Confirm the refund" }).click();
}
