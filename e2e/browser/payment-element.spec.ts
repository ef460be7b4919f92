import { expect, type Page } from "@playwright/test";
import { giveCredit, signUp } from "./account-holder";
import { keysOf, test } from "./fixtures";
import { button, CARDS, payButton, setCartItem, status } from "./shopper";
import { STRIPE_JS, standInForStripe } from "./stripe-js-stand-in";

const cardInput = (page: Page) => page.getByLabel("Stand-in card");

test.use({ shopSettings: { STRIPE_CARD_FORM: "element" } });

test.beforeEach(async ({ page, context, shop }) => {
  await standInForStripe(context, shop.simulator.url);
  await setCartItem(page);
  await page.goto("/checkout");
  await expect(payButton(page)).toBeEnabled();
});

async function payWith(page: Page, card: string) {
  await page.getByLabel("Email").fill("buyer@example.com");
  await cardInput(page).fill(card);
  await payButton(page).click();
}

test("the Payment Element gets the cart's amount, and its token pays once", async ({
  page,
  expectPaidOnce,
}) => {
  const options = JSON.parse((await cardInput(page).getAttribute("data-options")) ?? "");
  expect(options).toMatchObject({
    mode: "payment",
    amount: 1900,
    currency: "usd",
    allowedPaymentMethodTypes: ["card"],
  });
  await payWith(page, CARDS.good);
  await expectPaidOnce(page);
});

test("an email that Stripe might refuse is left off the token, and the payment goes through", async ({
  page,
  expectPaidOnce,
}) => {
  await page.getByLabel("Email").fill("buyer@bücher.example");
  await cardInput(page).fill(CARDS.good);
  const token = page.waitForRequest("**/v1/confirmation_tokens");
  await payButton(page).click();
  expect((await token).postData()).not.toContain("billing_details");
  await expectPaidOnce(page);
});

test("the policy leaves out the simulator when the Payment Element is in use", async ({
  page,
  shop,
}) => {
  const policy = (await page.request.get("/checkout")).headers()["content-security-policy"];
  expect(policy).toContain("frame-src https://js.stripe.com");
  expect(policy).not.toContain(shop.simulator.url);
});

test("the Payment Element's own complaint is shown, and nothing is sent", async ({
  page,
  sent,
}) => {
  await payWith(page, "");
  await expect(status(page)).toContainText(
    /Your card number is incomplete.*You have not been charged/,
  );
  expect(sent).toEqual([]);
});

test("a changed total reaches the Payment Element", async ({ page }) => {
  await setCartItem(page, "field-guide", 2);
  await payWith(page, CARDS.good);
  await expect(payButton(page)).toHaveText("Pay $38.00");
  await expect(cardInput(page)).toHaveAttribute("data-options", /"amount":3800/);
  await page.getByLabel("Discount code").fill("welcome10");
  await expect(cardInput(page)).toHaveAttribute("data-options", /"amount":3420/);
});

test("the Payment Element gets the card's part of a split, and a top-up's amount", async ({
  page,
  shop,
}) => {
  await signUp(page);
  await giveCredit(page, shop, 1000);
  await page.reload();
  await page.getByLabel("Use $10.00 of store credit").check();
  await expect(cardInput(page)).toHaveAttribute("data-options", /"amount":900\b/);

  await page.goto("/wallet");
  await button(page, "Add more").click();
  await page.getByLabel("Amount").fill("12,50");
  await expect(cardInput(page)).toHaveAttribute("data-options", /"amount":1250\b/);
});

test("Stripe's challenge opens once through re-renders, and again after a reload", async ({
  page,
  context,
  sent,
  expectPaidOnce,
}) => {
  await payWith(page, CARDS.challenged);
  await expect(page.getByRole("dialog")).toBeVisible();
  await context.setOffline(true);
  await expect(status(page)).toContainText("You're offline");
  await context.setOffline(false);
  await expect(status(page)).toContainText("Waiting for your bank");
  await expect(page.locator("dialog")).toHaveCount(1);
  await page.reload();
  await button(page, "Pass").click();
  await expectPaidOnce(page);
  expect(keysOf(sent)).toHaveLength(1);
});

test("after Stripe's challenge fails, another card works", async ({ page, expectPaidOnce }) => {
  await payWith(page, CARDS.challenged);
  await button(page, "Fail").click();
  await expect(status(page)).toContainText("You have not been charged");
  await payWith(page, CARDS.good);
  await expectPaidOnce(page);
});

test("a blocked Stripe.js is explained", async ({ page }) => {
  await page.route(STRIPE_JS, (route) => route.abort());
  await page.reload();
  await expect(page.getByRole("main").getByRole("alert")).toContainText(
    "The payment form couldn't load",
  );
  await expect(payButton(page)).toBeDisabled();
});
