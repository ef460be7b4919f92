import { expect } from "@playwright/test";
import { hasPostgres } from "../support/database";
import { keysOf, test } from "./fixtures";
import {
  button,
  CARDS,
  delayRequests,
  fillForm,
  heading,
  payButton,
  payWith,
  reachCheckout,
  receiptHeading,
  setCartItem,
  status,
} from "./shopper";

test("a double-click sends one request", async ({ page, sent, expectPaidOnce }) => {
  await reachCheckout(page);
  await payButton(page).dblclick();
  await expectPaidOnce(page);
  expect(sent).toHaveLength(1);
});

test("two clicks in one tick send one request", async ({ page, sent, expectPaidOnce }) => {
  await reachCheckout(page);
  const wasEnabledForBoth = await payButton(page).evaluate((pay: HTMLButtonElement) => {
    pay.click();
    const isEnabled = !pay.disabled;
    pay.click();
    return isEnabled;
  });
  expect(wasEnabledForBoth).toBe(true);
  await expectPaidOnce(page);
  expect(sent).toHaveLength(1);
});

test("a submit before hydration does nothing, and typed input is kept", async ({
  page,
  expectPaidOnce,
}) => {
  await setCartItem(page);
  const loadScripts = await delayRequests(page, "**/_next/static/**/*.js*");
  await page.goto("/checkout", { waitUntil: "commit" });
  await fillForm(page);
  await expect(payButton(page)).toBeDisabled();
  await page.keyboard.press("Enter");
  await page.locator("form").evaluate((form: HTMLFormElement) => form.requestSubmit());
  loadScripts();
  await payButton(page).click();
  await expectPaidOnce(page);
});

test("a mistyped card is pointed out, and nothing is sent", async ({ page, sent }) => {
  await reachCheckout(page, "4242 4242 4242 4241");
  await payButton(page).click();
  await expect(status(page)).toContainText("You have not been charged");
  await expect(page.getByLabel("Card number")).toBeFocused();
  await expect(page.getByLabel("Card number")).toHaveAccessibleDescription(/card number/);
  expect(sent).toEqual([]);
});

test("an email that the server refuses can be corrected", async ({ page, expectPaidOnce }) => {
  await reachCheckout(page);
  await page.getByLabel("Email").fill("buyer@example");
  await payButton(page).click();
  await expect(page.getByLabel("Email")).toHaveAttribute("aria-invalid", "true");
  await payWith(page, CARDS.good);
  await expectPaidOnce(page);
});

test("after a decline, another card pays under a new key", async ({
  page,
  sent,
  stripe,
  expectPaidOnce,
}) => {
  await reachCheckout(page, CARDS.declined);
  await payButton(page).click();
  await expect(status(page)).toContainText(/declined.*You have not been charged/);
  await expect(status(page)).toBeFocused();
  await payWith(page, CARDS.good);
  await expectPaidOnce(page);
  expect(keysOf(sent)).toHaveLength(2);
  expect(stripe.intents()).toEqual(["canceled", "succeeded"]);
});

test("a changed price is shown before it is charged", async ({ page, shop, stripe }) => {
  test.skip(!hasPostgres, "The embedded database has no second connection to change a price on");
  const setPrice = (price: number) =>
    shop.sql`update products set price = ${price} where id = 'icon-set'`;
  await setCartItem(page, "icon-set");
  await page.goto("/checkout");
  await expect(payButton(page)).toBeEnabled();
  await setPrice(2900);
  await payWith(page, CARDS.good);
  await expect(status(page)).toContainText(/changed.*You have not been charged/);
  await expect(payButton(page)).toHaveText("Pay $29.00");
  expect(stripe.intents()).toEqual([]);
  await payButton(page).click();
  await expect(receiptHeading(page)).toBeVisible();
  expect(stripe.charged()).toEqual([2900]);
  await setPrice(2400);
});

test("a second purchase of the same thing is asked about, then charged", async ({
  page,
  stripe,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  await payButton(page).click();
  await expectPaidOnce(page);

  await page.getByRole("link", { name: "Keep shopping" }).click();
  await button(page, "Add to cart Field Guide").click();
  await page.getByRole("link", { name: "Check out" }).click();
  await payWith(page, CARDS.good);
  await expect(page.getByLabel("Yes, buy it again")).toBeFocused();
  await page.getByLabel("Yes, buy it again").check();
  await payButton(page).click();
  await expect(receiptHeading(page)).toBeVisible();
  expect(stripe.charged()).toEqual([1900, 1900]);

  await page.getByRole("link", { name: "All your orders" }).click();
  await expect(heading(page, "Your orders")).toBeVisible();
  await expect(page.getByRole("listitem")).toHaveText([/Paid/, /Paid/]);
});
