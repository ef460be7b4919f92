import { expect } from "@playwright/test";
import { keysOf, test } from "./fixtures";
import {
  button,
  CARDS,
  challenge,
  heading,
  payButton,
  payWith,
  reachCheckout,
  status,
} from "./shopper";

test.beforeEach(async ({ page }) => {
  await reachCheckout(page, CARDS.challenged);
  await payButton(page).click();
  await expect(challenge(page)).toBeVisible();
});

test("a passed challenge charges once", async ({ page, stripe, expectPaidOnce }) => {
  expect(stripe.charged()).toEqual([]);
  await expect(button(page, "Pass the check")).toBeFocused();
  await page.keyboard.press("Enter");
  await expectPaidOnce(page);
});

test("a failed challenge keeps the cart, and another card works", async ({
  page,
  stripe,
  expectPaidOnce,
}) => {
  await button(page, "Fail the check").click();
  await expect(status(page)).toContainText("You have not been charged");
  await payWith(page, CARDS.good);
  await expectPaidOnce(page);
  expect(stripe.intents()).toEqual(["canceled", "succeeded"]);
});

test("a canceled challenge is canceled at Stripe, and another card works", async ({
  page,
  stripe,
  expectPaidOnce,
}) => {
  await challenge(page).getByRole("button", { name: "Cancel and use another card" }).click();
  await expect(status(page)).toContainText("Your payment was canceled");
  expect(stripe.intents()).toEqual(["canceled"]);
  await payWith(page, CARDS.good);
  await expectPaidOnce(page);
});

test("a cancel that never arrived survives a reload", async ({ page, stripe }) => {
  await page.route("**/api/trpc/payments.abandon", () => {}, { times: 1 });
  await Promise.all([page.waitForRequest("**/payments.abandon"), page.keyboard.press("Escape")]);
  await expect(status(page)).toContainText("Canceling your payment");
  await page.reload();
  await expect(payButton(page)).toBeEnabled();
  expect(stripe.intents()).toEqual(["canceled"]);
});

test("a reload mid-challenge reopens one challenge", async ({
  page,
  sent,
  stripe,
  expectPaidOnce,
}) => {
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain("_secret_");
  await page.reload();
  await expect(challenge(page)).toHaveCount(1);
  await button(page, "Pass the check").click();
  await expectPaidOnce(page);
  expect(keysOf(sent)).toHaveLength(1);
  expect(stripe.intents()).toEqual(["succeeded"]);
});

test("a challenge whose answer is lost opens again", async ({ page, expectPaidOnce }) => {
  await page.route("**/v1/3ds/complete", (route) => route.abort(), { times: 1 });
  await Promise.all([
    page.waitForResponse("**/checkout.pay"),
    button(page, "Pass the check").click(),
  ]);
  await button(page, "Pass the check").click();
  await expectPaidOnce(page);
});

test("a pending order says so, and becomes the receipt by itself", async ({
  page,
  context,
  expectPaidOnce,
}) => {
  const other = await context.newPage();
  await other.goto("/orders");
  await other.getByRole("link", { name: /Confirming/ }).click();
  await expect(heading(other, "Your bank needs you to confirm")).toBeVisible();
  await button(page, "Pass the check").click();
  await expectPaidOnce(other);
});
