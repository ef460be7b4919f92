import { randomUUID } from "node:crypto";
import { expect, type Page } from "@playwright/test";
import { hasPostgres } from "../support/database";
import { expectAccessible } from "./accessibility";
import { callAuth, signUp } from "./account-holder";
import { approve, IDEAL, main, SEPA, test } from "./euro-shop";
import {
  button,
  CARDS,
  fillCard,
  payButton,
  reachCheckout,
  receiptHeading,
  returnToTab,
  setCartItem,
  status,
} from "./shopper";
import { standInForStripe } from "./stripe-js-stand-in";

test.skip(!hasPostgres, "A staff login is added from a second process");

const LIST_URL = "**/api/trpc/savedMethods.list*";
const consent = (page: Page) => page.getByRole("checkbox", { name: /^Save this/ });

test("a card is saved with consent, pays through 3-D Secure, and is removed", async ({
  page,
  shop,
  stripe,
}) => {
  await signUp(page);
  await reachCheckout(page, CARDS.challenged);
  await page.getByRole("radio", { name: IDEAL }).check();
  await expect(consent(page)).toBeHidden();
  await page.getByRole("radio", { name: SEPA }).check();
  await consent(page).check();
  await page.getByRole("radio", { name: "Card" }).check();
  await expect(consent(page)).not.toBeChecked();
  await consent(page).check();
  await fillCard(page, CARDS.challenged);
  await payButton(page).click();
  await button(page, "Pass the check").click();
  await expect(receiptHeading(page)).toBeVisible();

  await page.goto("/wallet");
  await page.getByRole("radio", { name: "Visa ending in 3220" }).check();
  await expect(page.getByLabel("Card number")).toBeHidden();
  await expectAccessible(page);
  await page.getByLabel("Amount").fill("5");
  await payButton(page).click();
  await button(page, "Pass the check").click();
  await expect(status(page)).toContainText("€5.00 has been added");
  expect(stripe.charged()).toEqual([1900, 500]);
  expect(stripe.intents()).toEqual(["succeeded", "succeeded"]);

  await page.goto("/account");
  await expect(button(page, "Remove Visa")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Remove Visa").click();
  await expect(main(page)).toContainText("Removed: Visa ending in 3220");
  expect(shop.simulator.paymentMethods().at(-1)?.customer).toBeNull();
});

test("an open checkout drops the saved methods of an account that has signed out", async ({
  page,
  shop,
}) => {
  await signUp(page);
  const confirmationToken = shop.simulator.createToken("card", { setupFutureUsage: "off_session" });
  const data = { idempotencyKey: randomUUID(), amount: 500, confirmationToken, savesMethod: true };
  await expect(await page.request.post("/api/trpc/wallet.topUp", { data })).toBeOK();
  await reachCheckout(page);
  const saved = page.getByRole("radio", { name: "Visa ending in 4242" });
  await saved.check();

  await callAuth(page, "sign-out", {});
  await setCartItem(page, "field-guide", 2);
  await returnToTab(page);
  await expect(payButton(page)).toHaveText("Pay €38.00");
  await expect(page.getByLabel("Card number")).toBeVisible();
  await expect(saved.or(consent(page))).toHaveCount(0);
});

test("a guest is offered no saving, and a list that fails does not block an account", async ({
  page,
  expectPaidOnce,
}) => {
  let lists = 0;
  await page.route(LIST_URL, (route) => {
    lists++;
    return route.abort();
  });
  await reachCheckout(page);
  await expect(consent(page)).toBeHidden();
  expect(lists).toBe(0);
  await signUp(page);
  await reachCheckout(page);
  await expect.poll(() => lists).toBeGreaterThan(0);
  await payButton(page).click();
  await expectPaidOnce(page);
});

test("the Payment Element has the intent's methods and usage, with saving and without", async ({
  page,
  context,
  shop,
  stripe,
}) => {
  const server = await shop.addServer({ env: { STRIPE_CARD_FORM: "element" } });
  await standInForStripe(context, shop.simulator.url);
  const field = page.getByLabel("Stand-in card");
  async function expectSameAsIntent(finish: () => Promise<unknown>) {
    const options = JSON.parse((await field.getAttribute("data-options")) ?? "");
    await payButton(page).click();
    await finish();
    await expect(receiptHeading(page)).toBeVisible();
    expect(shop.simulator.intents().at(-1)).toMatchObject({
      allowed_payment_method_types: options.allowedPaymentMethodTypes,
      setup_future_usage: options.setupFutureUsage,
    });
  }

  await signUp(page);
  await setCartItem(page);
  await page.goto(`${server.url}/checkout`);
  await consent(page).check();
  await expect(field).toHaveAttribute("data-options", /\["card","link","sepa_debit"].*off_session/);
  await field.fill(CARDS.good);
  await expectSameAsIntent(async () => {});

  await setCartItem(page, "field-guide", 2);
  await page.goto(`${server.url}/checkout`);
  await consent(page).check();
  await consent(page).uncheck();
  await expect(payButton(page)).toBeEnabled();
  await field.fill("paypal");
  await expect(consent(page)).toBeHidden();
  await expectSameAsIntent(() => approve(page));
  expect(stripe.charged()).toEqual([1900, 3800]);
  await server.kill();
});
