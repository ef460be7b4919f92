import { expect, type Page } from "@playwright/test";
import { ALL_METHODS } from "@/lib/payment-methods";
import { hasPostgres } from "../support/database";
import type { Shop } from "../support/shop";
import { expectAccessible } from "./accessibility";
import { balance, signUp } from "./account-holder";
import {
  approve,
  chooseMethod,
  crashServer,
  IDEAL,
  lastIntentId,
  main,
  ordersOf,
  reachCheckoutWith,
  SEPA,
  saveShop,
  signInAsStaff,
  test,
} from "./euro-shop";
import {
  button,
  fillCard,
  payButton,
  payWithoutReply,
  reachCheckout,
  setCartItem,
  status,
} from "./shopper";

test.skip(!hasPostgres, "A staff login is added from a second process");

const WAIT = "Your payment by SEPA Direct Debit usually takes up to 6 business days";

async function expectAccepted(page: Page) {
  await expect(page).toHaveURL(/\/orders\//);
  await expect(main(page)).toContainText(WAIT);
  await expect(main(page)).not.toContainText(/went through|by card/);
  expect(await ordersOf(page)).toMatchObject([{ isProcessing: true, method: "sepa_debit" }]);
}

/** Lets every debit that is under way succeed. */
function settleDebits({ simulator }: Shop) {
  for (const { id, status } of simulator.intents()) {
    if (status === "processing") simulator.settleDebit(id, "succeeded");
  }
}

test("a typo starts nothing, a double click debits once, and the same cart again is asked about", async ({
  page,
  shop,
  stripe,
}) => {
  await reachCheckoutWith(page, SEPA);
  await expect(main(page)).toContainText("you authorize");
  await page.getByLabel("IBAN").fill("AT61 1904 3002 3457 3210");
  await payButton(page).click();
  await expect(page.getByLabel("IBAN")).toHaveAccessibleDescription(/mistyped/);
  await expectAccessible(page);
  expect(stripe.intents()).toEqual([]);

  await button(page, "Succeeds").click();
  await payButton(page).dblclick();
  await expectAccepted(page);
  await setCartItem(page);
  await page.goto("/checkout");
  await expect(page.getByRole("link", { name: "that order is accepted" })).toBeVisible();
  settleDebits(shop);
  expect(stripe.charged()).toEqual([1900]);
});

test("a second tab that pays with iDEAL gets the debit's order, and does not leave", async ({
  page,
  context,
  shop,
  stripe,
}) => {
  await reachCheckoutWith(page, SEPA);
  const other = await context.newPage();
  await reachCheckoutWith(other, IDEAL);
  await payButton(page).click();
  await expectAccepted(page);
  await payButton(other).click();
  await expectAccepted(other);
  settleDebits(shop);
  expect(stripe.charged()).toEqual([1900]);
});

test("a lost reply and a crash end in one debit", async ({ page, shop, stripe }) => {
  await reachCheckoutWith(page, SEPA);
  const request = await payWithoutReply(page);
  await crashServer(shop);
  await request.abort();
  await expectAccepted(page);
  settleDebits(shop);
  expect(stripe.charged()).toEqual([1900]);
});

test("a top-up by debit adds no credit yet, and does not block one through the bank", async ({
  page,
  shop,
  stripe,
}) => {
  await signUp(page);
  await page.goto("/wallet");
  await chooseMethod(page, SEPA);
  await page.getByLabel("Amount").fill("10");
  await payButton(page).click();
  await expect(status(page)).toContainText(WAIT);
  await page.reload();
  await expect(status(page)).toContainText(`${WAIT} to arrive. No credit is added until then.`);
  await expect(balance(page)).toContainText("€0.00");

  await button(page, "Add more").click();
  await chooseMethod(page, IDEAL);
  await page.getByLabel("Amount").fill("5");
  await payButton(page).click();
  await approve(page);
  await expect(status(page)).toContainText("€5.00 has been added");
  await expect(balance(page)).toContainText("€5.00");
  settleDebits(shop);
  expect(stripe.charged()).toEqual([500, 1000]);
});

test("a top-up's debit that fails while the wallet is open is explained", async ({
  page,
  shop,
  stripe,
}) => {
  await signUp(page);
  await page.goto("/wallet");
  await chooseMethod(page, SEPA);
  await page.getByLabel("Amount").fill("10");
  await payButton(page).click();
  await expect(status(page)).toContainText(WAIT);
  const intentId = lastIntentId(shop);
  shop.simulator.settleDebit(intentId, "failed");
  await expect(main(page)).toContainText(/last top-up didn't go through.*did not pay the direct/);

  await fillCard(page);
  await page.getByLabel("Amount").fill("5");
  await payButton(page).click();
  await expect(status(page)).toContainText("€5.00 has been added");
  await expect(main(page)).not.toContainText("didn't go through");
  expect(stripe.intents()).toEqual(["canceled", "succeeded"]);
});

test("a method that is switched off under an open form is refused, and leaves the form", async ({
  page,
  request,
  shop,
  expectPaidOnce,
}) => {
  await reachCheckoutWith(page, SEPA);
  await signInAsStaff(request, shop);
  await saveShop(request, { paymentMethods: ["card"] });
  try {
    await payButton(page).click();
    await expect(status(page)).toContainText("does not take that way to pay");
    await expect(page.getByLabel("IBAN")).toBeHidden();
    await fillCard(page);
    await expect(status(page)).toContainText("does not take that way to pay");
    await expect(payButton(page)).toBeEnabled();
    await payButton(page).click();
    await expectPaidOnce(page);
  } finally {
    await saveShop(request, { paymentMethods: ALL_METHODS });
  }
});

test("a shop in dollars takes ACH, with its numbers as they are typed", async ({
  page,
  request,
  shop,
  stripe,
}) => {
  await signInAsStaff(request, shop);
  await saveShop(request, { currency: "usd", exchangeRate: 1 });
  try {
    await reachCheckout(page);
    await expect(page.getByRole("radio", { name: SEPA })).toBeHidden();
    await page.getByRole("radio", { name: "ACH Direct Debit" }).check();
    await page.getByLabel("Account holder").fill("Test Buyer");
    await page.getByLabel("Routing number").fill("110 000 000");
    await page.getByLabel("Account number").fill("0001-2345-6789 ");
    await payButton(page).click();
    await expect(page).toHaveURL(/\/orders\//);
    await expect(main(page)).toContainText("ACH Direct Debit usually takes up to 4 business days");
    settleDebits(shop);
    expect(stripe.charged()).toEqual([1900]);
  } finally {
    await saveShop(request, { currency: "eur", exchangeRate: 1 });
  }
});
