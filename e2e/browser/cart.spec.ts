import { expect, type Page } from "@playwright/test";
import { expectAccessible } from "./accessibility";
import { giveCredit, signUp } from "./account-holder";
import { expectPayable } from "./delivery";
import { test } from "./fixtures";
import {
  button,
  CARDS,
  CONFIRMING,
  challenge,
  fillCard,
  PAY_URL,
  payAndHold,
  payButton,
  reachCheckout,
  setCartItem,
} from "./shopper";

const NEEDS_CUSTOMER = "Your bank needs you to confirm";

async function reachChallenge(page: Page) {
  await reachCheckout(page, CARDS.challenged);
  await payButton(page).click();
  await expect(challenge(page)).toBeVisible();
}

test("the cart leads back to a challenge that was left unanswered", async ({
  page,
  expectPaidOnce,
}) => {
  await reachChallenge(page);
  await page.goto("/cart");
  await expect(page.getByText(NEEDS_CUSTOMER)).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Confirm or cancel it" }).click();
  await button(page, "Pass the check").click();
  await expectPaidOnce(page);
});

test("the cart says when its payment fails in another tab, and thaws", async ({
  page,
  context,
}) => {
  await reachChallenge(page);
  const cart = await context.newPage();
  await cart.goto("/cart");
  await expect(cart.getByText(NEEDS_CUSTOMER)).toBeVisible();
  await button(page, "Fail the check").click();
  await expect(cart.getByRole("main")).toContainText(/didn't go through.*not been charged/);
  await expect(button(cart, "Remove")).toBeEnabled();
});

test("Edit during a slow payment leads to the receipt, in every tab on the cart", async ({
  page,
  context,
  shop,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  const hold = await payAndHold(page, shop);
  await page.getByRole("link", { name: "Edit" }).click();
  await expect(button(page, "Remove")).toBeDisabled();
  const other = await context.newPage();
  await other.goto("/cart");
  await expect(other.getByText(CONFIRMING)).toBeVisible();
  hold.release();
  await expectPaidOnce(page);
  await expectPaidOnce(other);
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).toBe("{}");
});

test("so does Edit before the request has reached the shop", async ({
  page,
  sent,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  await page.route(PAY_URL, () => {}, { times: 1 });
  await Promise.all([page.waitForRequest(PAY_URL), payButton(page).click()]);
  await page.getByRole("link", { name: "Edit" }).click();
  await expect(button(page, "Remove")).toBeEnabled();
  await page.request.post("/api/trpc/checkout.pay", { data: sent[0] });
  await expectPaidOnce(page);
});

test("credit is still ticked after a challenge is left, returned to and failed", async ({
  page,
  shop,
}) => {
  await signUp(page);
  await giveCredit(page, shop, 1000);
  await setCartItem(page);
  await page.goto("/checkout");
  await page.getByLabel("Use $10.00 of store credit").check();
  await fillCard(page, CARDS.challenged);
  await payButton(page).click();
  await expect(challenge(page)).toBeVisible();
  await page.goto("/cart");
  await page.getByRole("link", { name: "See your payment" }).click();
  await button(page, "Fail the check").click();
  await expectPayable(page, "Pay $9.00 by card");
  await expect(page.getByLabel("Use $10.00 of store credit")).toBeChecked();
});

test("at 320 px, Remove stands clear of the stepper", async ({ page }) => {
  await page.setViewportSize({ width: 320, height: 640 });
  await setCartItem(page, "stoneware-mug", 120);
  await page.goto("/cart");
  const more = await button(page, "More").boundingBox();
  const remove = await button(page, "Remove").boundingBox();
  const isBeside = remove.x - (more.x + more.width) >= 12;
  const isBelow = remove.y >= more.y + more.height;
  expect(isBeside || isBelow).toBe(true);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
});
