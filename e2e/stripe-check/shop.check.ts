// `npm run stripe:check` runs these, and prints their names as the shop's assumptions.
import { randomUUID } from "node:crypto";
import type { Page } from "@playwright/test";
import { describe, expect, vi } from "vitest";
import { balance, signUp } from "../browser/account-holder";
import { CARDS, receiptHeading, setCartItem, status } from "../browser/shopper";
import { isSimulated, stripe, test } from "./fixtures";
import { passChallenge, payByCard } from "./payment-element";

const EMAIL = "buyer@example.com";
const REFUND_FAILS = "4000 0000 0000 5126";
const DISPUTED = "4000 0000 0000 0259";

/** Stripe takes its time, and the shop reads the event list every 15 seconds. */
const LATER = { timeout: 70_000, interval: 500 };

async function checkOut(page: Page, card: string): Promise<string> {
  await setCartItem(page);
  await page.goto("/checkout");
  await page.getByLabel("Email").fill(EMAIL);
  return payByCard(page, card);
}

async function atStripe(tokenId: string) {
  const token = await stripe.confirmationTokens.retrieve(tokenId);
  const intent = await stripe.paymentIntents.retrieve(String(token.payment_intent));
  return { intent, email: token.payment_method_preview?.billing_details.email };
}

async function buy(page: Page, card: string) {
  const token = await checkOut(page, card);
  await receiptHeading(page).waitFor();
  const { intent, email } = await atStripe(token);
  const { order_id: orderId, payment_id: paymentId } = intent.metadata;
  return { intent, email, orderId, paymentId };
}

/** Not the whole intent, which would print its client secret. */
const outcomeOf = ({ status, amount_received }) => [status, amount_received];

const title = isSimulated ? "a stand-in for the Payment Element" : "the Payment Element";

describe(`The shop in a browser, with ${title}`, () => {
  test("a refund that fails later is shown to the customer and to staff", async ({
    page,
    shop: { staff },
    skip,
  }) => {
    const { intent, orderId, paymentId } = await buy(page, REFUND_FAILS);
    await staff.mutate("refunds.create", { idempotencyKey: randomUUID(), paymentId, amount: 500 });
    const listed = async () => (await stripe.refunds.list({ payment_intent: intent.id })).data;
    expect(await listed()).toMatchObject([{ amount: 500 }]);
    const hasFailed = async () => (await listed())[0].status === "failed";
    const isSeen = await vi.waitUntil(hasFailed, LATER).catch(() => false);
    skip(!isSimulated && !isSeen, "Stripe had not failed the refund yet.");

    await vi.waitFor(async () => {
      const { alarms } = (await staff.query("admin.attention")).data;
      expect(alarms).toContainEqual(expect.objectContaining({ kind: "refund_failed", orderId }));
    }, LATER);
    await page.goto(`/orders/${orderId}`);
    await page.getByText("Our refund of $5.00 to your card did not arrive").waitFor();
  });

  test("a dispute reaches the console, and stops refunds", async ({ page, shop: { staff } }) => {
    const { orderId, paymentId } = await buy(page, DISPUTED);
    await vi.waitFor(async () => {
      const { disputes } = (await staff.query("admin.attention")).data;
      expect(disputes).toMatchObject([{ orderId, amount: 1900 }]);
    }, LATER);
    const refund = { idempotencyKey: randomUUID(), paymentId, amount: 500 };
    expect((await staff.mutate("refunds.create", refund)).error?.data.reason).toBe("disputed");
  });

  test("a card pays, and Stripe has the goods and the email but sends no receipt", async ({
    page,
  }) => {
    const { intent, email } = await buy(page, CARDS.good);
    expect(outcomeOf(intent)).toEqual(["succeeded", 1900]);
    expect([email, intent.receipt_email]).toEqual([EMAIL, null]);
    expect(intent.description).toMatch(/field guide/i);
  });

  test("a decline is shown, and its intent is canceled", async ({ page }) => {
    const answer = page.waitForResponse((response) => response.status() === 402, LATER);
    const [response] = await Promise.all([answer, checkOut(page, CARDS.declined)]);
    await status(page).getByText("Your card was declined").waitFor();
    const { paymentId } = (await response.json()).error.data;
    // The other checks make more than a page of intents meanwhile.
    const listed = await stripe.paymentIntents
      .list({ limit: 100 })
      .autoPagingToArray({ limit: 300 });
    const own = listed.filter((it) => it.metadata.payment_id === paymentId);
    expect(own.map(outcomeOf)).toEqual([["canceled", 0]]);
  });

  test("3-D Secure opens, and passing it pays", async ({ page }) => {
    const token = await checkOut(page, CARDS.challenged);
    await passChallenge(page);
    await receiptHeading(page).waitFor();
    expect(outcomeOf((await atStripe(token)).intent)).toEqual(["succeeded", 1900]);
  });

  test("a top-up charges the amount that was typed, and credits it", async ({ page }) => {
    const accountEmail = await signUp(page);
    await page.goto("/wallet");
    await page.getByLabel("Amount").fill("12.50");
    const token = await payByCard(page, CARDS.good);
    await balance(page).getByText("$12.50").first().waitFor();
    const { intent, email } = await atStripe(token);
    expect([...outcomeOf(intent), email]).toEqual(["succeeded", 1250, accountEmail]);
  });
});
