import { randomUUID } from "node:crypto";
import { expect, type Page } from "@playwright/test";
import { password, signedInStaff } from "../support/accounts";
import { hasPostgres } from "../support/database";
import { balance, callAuth, giveCredit, headerLink, signUp } from "./account-holder";
import { keysOf, test } from "./fixtures";
import {
  button,
  CARDS,
  challenge,
  fillCard,
  heading,
  payButton,
  payWithoutReply,
  receiptHeading,
  returnToTab,
  setCartItem,
  status,
} from "./shopper";

const TOP_UP_URL = "**/api/trpc/wallet.topUp";
const DONE = "Your top-up went through";

let email: string;
test.beforeEach(async ({ page }) => {
  email = await signUp(page);
});

async function reachTopUp(page: Page, card = CARDS.good) {
  await page.goto("/wallet");
  await expect(payButton(page)).toBeEnabled();
  await page.getByLabel("Amount").fill("12.50");
  await fillCard(page, card);
}

test("a double click tops up once", async ({ page, sent, stripe }) => {
  await reachTopUp(page);
  await payButton(page).dblclick();
  await expect(status(page)).toContainText(DONE);
  await expect(balance(page)).toContainText("$12.50");
  await expect(page.getByRole("listitem")).toHaveText([/Added by top-up.*\+\$12\.50/]);
  expect([sent.length, stripe.charged()]).toEqual([1, [1250]]);
  await page.getByRole("link", { name: "View your receipt" }).click();
  await expect(heading(page, "Your credit has been added")).toBeVisible();
});

test("a top-up whose reply is lost after the charge is credited once", async ({
  page,
  context,
  sent,
  stripe,
}) => {
  await reachTopUp(page);
  const route = await payWithoutReply(page, TOP_UP_URL);
  await context.setOffline(true);
  await route.abort("internetdisconnected");
  await expect(status(page)).toContainText(/You're offline.*We'll confirm your payment/);
  await expect(payButton(page)).toBeDisabled();
  await context.setOffline(false);
  await expect(balance(page)).toContainText("$12.50");
  // A retry that falls due while the browser is offline adds a request.
  expect(sent.length).toBeGreaterThan(1);
  expect(sent).toEqual(sent.map(() => sent[0]));
  expect(stripe.charged()).toEqual([1250]);
});

test("an amount is read as people type it, and an ambiguous one is explained", async ({
  page,
  sent,
  stripe,
}) => {
  await reachTopUp(page);
  const amount = page.getByLabel("Amount");
  for (const [typed, message] of [
    ["1,250", /“1,250” could be 1250 or a decimal/],
    ["0.10", /at least \$0.50/],
  ] as const) {
    await amount.fill(typed);
    await payButton(page).click();
    await expect(amount).toHaveAccessibleDescription(message);
    await expect(amount).toBeFocused();
  }
  expect(sent).toEqual([]);

  for (const typed of ["12,50", " 12.5 "]) {
    await amount.fill(typed);
    await fillCard(page);
    await button(page, "Add $12.50").click();
    await button(page, "Add more").click();
  }
  await expect(balance(page)).toContainText("$25.00");
  expect(stripe.charged()).toEqual([1250, 1250]);
});

test("a new tab joins a live top-up, and shows a finished one before it offers another", async ({
  page,
  context,
  stripe,
}) => {
  await reachTopUp(page, CARDS.challenged);
  await payButton(page).click();
  await expect(challenge(page)).toBeVisible();
  await page.close();

  const second = await context.newPage();
  await second.goto("/wallet");
  await expect(challenge(second)).toContainText("$12.50");
  await button(second, "Pass the check").click();
  await expect(balance(second)).toContainText("$12.50");

  const third = await context.newPage();
  await third.goto("/wallet");
  await expect(status(third)).toContainText("$12.50 has been added");
  await expect(payButton(third)).toHaveCount(0);
  expect([stripe.intents(), stripe.charged()]).toEqual([["succeeded"], [1250]]);
});

test("a top-up that was refunded or answered is no longer news", async ({ page, shop }) => {
  test.skip(!hasPostgres, "A staff login needs PostgreSQL");
  const { paymentId } = await giveCredit(page, shop, 1000);
  const staff = await signedInStaff(shop);
  await staff.mutate("refunds.create", { idempotencyKey: randomUUID(), paymentId, amount: 1000 });
  await page.goto("/wallet");
  await expect(payButton(page)).toBeEnabled();
  await expect(page.getByRole("listitem")).toHaveText([
    /Refunded.*−\$10.00Balance \$0.00/,
    /Added.*\+\$10.00Balance \$10.00/,
  ]);

  await giveCredit(page, shop, 500);
  await page.reload();
  await button(page, "Add more").click();
  await page.reload();
  await expect(payButton(page)).toBeEnabled();
});

test("an open wallet follows a top-up from elsewhere through 3-D Secure to its end", async ({
  page,
  context,
  shop,
  stripe,
}) => {
  await page.clock.install();
  await reachTopUp(page);
  const afterPolls = (text: string) =>
    expect(async () => {
      await page.clock.fastForward(5000);
      await expect(page.getByRole("main")).toContainText(text, { timeout: 1000 });
    }).toPass();
  await giveCredit(page, shop, 700, "4000000000003220");
  await afterPolls("Your bank needs you to confirm");
  await expect(payButton(page)).toHaveCount(0);
  await button(page, "Continue here").click();
  await expect(challenge(page)).toContainText("$7.00");

  const other = await context.newPage();
  await other.goto("/wallet");
  await button(other, "Pass the check").click();
  await expect(status(other)).toContainText(DONE);
  await afterPolls("$7.00 has been added");
  await expect(challenge(page)).toHaveCount(0);
  await expect(balance(page)).toContainText("$7.00");
  expect(stripe.charged()).toEqual([700]);
});

test("a long ledger goes on to its first line", async ({ page, shop }) => {
  test.skip(!hasPostgres, "It adds entries behind the server's back");
  const { orderId } = await giveCredit(page, shop, 1000);
  await shop.sql`
    insert into wallet_entries (customer_id, kind, source_id, order_id, amount, balance_after, currency)
    select customer_id, 'refund', gen_random_uuid(), order_id, 100, 1000 + n * 100, currency
    from wallet_entries, generate_series(1, 110) as n where order_id = ${orderId} order by n`;
  await page.goto("/wallet");
  for (const count of [50, 100]) {
    await expect(page.getByRole("listitem")).toHaveCount(count);
    await button(page, "Show older activity").click();
  }
  await expect(page.getByRole("listitem")).toHaveCount(111);
  await expect(page.getByRole("listitem").last()).toHaveText(/Added by top-up.*Balance \$10.00/);
  await expect(button(page, "Show older activity")).toHaveCount(0);
});

test("a top-up waits for its own account when another signs in", async ({ page, sent, stripe }) => {
  await reachTopUp(page);
  const route = await payWithoutReply(page, TOP_UP_URL);
  await signUp(page);
  const [refused] = await Promise.all([page.waitForResponse(TOP_UP_URL), route.abort()]);
  expect(refused.status()).toBe(401);
  await expect(status(page)).toContainText("It may have gone through");
  await expect(balance(page)).toHaveCount(0);
  await page.reload();
  await expect(payButton(page)).toBeEnabled();
  await expect(balance(page)).toContainText("$0.00");

  await callAuth(page, "sign-in/email", { email, password });
  const [resent] = await Promise.all([page.waitForResponse(TOP_UP_URL), page.reload()]);
  expect([resent.status(), keysOf(sent).length]).toEqual([200, 1]);
  await expect(status(page)).toContainText(DONE);
  expect(stripe.charged()).toEqual([1250]);
});

for (const [when, notice] of Object.entries({
  "when its tab comes back": returnToTab,
  "at its next poll": (page: Page) => page.clock.fastForward(5000),
})) {
  test(`an open wallet closes after a sign-out elsewhere, ${when}`, async ({ page }) => {
    await page.clock.install();
    await reachTopUp(page);
    await callAuth(page, "sign-out", {});
    await notice(page);
    await expect(page).toHaveURL("/account/sign-in?next=%2Fwallet");
    await expect(balance(page)).toHaveCount(0);
    await expect(headerLink(page, "Sign in")).toBeVisible();
  });
}

test.describe("at the checkout", () => {
  async function chooseCredit(page: Page) {
    await setCartItem(page);
    await page.goto("/checkout");
    await page.getByLabel("of store credit").check();
  }

  test("credit pays for all of it, with no card", async ({ page, shop, sent, stripe }) => {
    await giveCredit(page, shop, 2500);
    await chooseCredit(page);
    await expect(page.getByLabel("Email")).toHaveValue(email);
    await expect(page.getByLabel("Card number")).toHaveCount(0);
    await button(page, "Pay $19.00 with credit").dblclick();
    await expect(receiptHeading(page)).toBeVisible();
    await expect(page.getByRole("main")).toContainText("Paid with store credit$19.00");
    await page.goto("/wallet");
    await expect(balance(page)).toContainText("$6.00");
    expect([keysOf(sent).length, stripe.charged()]).toEqual([1, [2500]]);
  });

  test("a declined card returns the credit, and the split survives a reload", async ({
    page,
    shop,
    stripe,
  }) => {
    await giveCredit(page, shop, 1000);
    await chooseCredit(page);
    await fillCard(page, CARDS.declined);
    await button(page, "Pay $9.00 by card").click();
    await expect(status(page)).toContainText("Your card was declined");
    await expect(payButton(page)).toBeEnabled();
    await fillCard(page, CARDS.challenged);
    await button(page, "Pay $9.00 by card").click();
    await expect(challenge(page)).toBeVisible();
    await page.reload();
    await expect(challenge(page)).toContainText("$9.00");
    await button(page, "Pass the check").click();
    await expect(page.getByRole("main")).toContainText(
      "Paid by card$9.00Paid with store credit$10.00",
    );
    await page.goto("/wallet");
    await expect(page.getByRole("listitem")).toHaveText([
      /Used.*−\$10/,
      /Returned.*\+\$10/,
      /Used.*−\$10/,
      /Added.*\+\$10/,
    ]);
    expect(stripe.charged()).toEqual([1000, 900]);
  });

  test("credit that has gone meanwhile is refused, and the balance is refreshed", async ({
    page,
    shop,
    stripe,
  }) => {
    test.skip(!hasPostgres, "A staff login needs PostgreSQL");
    const { paymentId } = await giveCredit(page, shop, 2500);
    await chooseCredit(page);
    const staff = await signedInStaff(shop);
    await staff.mutate("refunds.create", { idempotencyKey: randomUUID(), paymentId, amount: 1500 });
    await button(page, "Pay $19.00 with credit").click();
    await expect(status(page)).toContainText("You have only $10.00 of store credit");
    await expect(payButton(page)).toHaveText("Pay $9.00 by card");
    expect(stripe.charged()).toEqual([2500]);
  });
});
