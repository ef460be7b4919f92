import { expect } from "@playwright/test";
import { keysOf, test } from "./fixtures";
import {
  CARDS,
  CONFIRMING,
  delayRequests,
  duplicateTab,
  holdMidPayment,
  PAY_URL,
  payAndHold,
  payButton,
  payWith,
  payWithoutReply,
  reachCheckout,
  receiptHeading,
  setCartItem,
  status,
} from "./shopper";

test("a reload mid-payment resends the same request", async ({
  page,
  shop,
  sent,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  const hold = await payAndHold(page, shop);
  await page.reload();
  await expect(status(page)).toContainText(CONFIRMING);
  await expect(payButton(page)).toBeDisabled();
  await expect.poll(() => sent.length).toBeGreaterThan(1);
  hold.release();
  await expectPaidOnce(page);
  expect(sent.at(-1)).toEqual(sent[0]);
});

test("an attempt that was stored with no digest still finishes", async ({
  page,
  shop,
  sent,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  const { id } = (await (await page.request.get("/api/trpc/cart.get")).json()).result.data;
  const input = {
    cartId: id,
    expectedTotal: 1900,
    email: "buyer@example.com",
    confirmationToken: await shop.simulator.createToken(),
  };
  const attempt = { key: "stored", subject: `${id}:1×field-guide`, startedAt: Date.now(), input };
  await page.evaluate(
    (it) => sessionStorage.setItem("payonce:checkout", it),
    JSON.stringify(attempt),
  );
  await page.reload();
  await expectPaidOnce(page);
  expect(sent).toEqual([{ ...input, idempotencyKey: "stored" }]);
});

test("a form that remounts during a slow charge sends the same key", async ({
  page,
  shop,
  sent,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  const hold = await payAndHold(page, shop);
  await page.getByRole("link", { name: "Edit" }).click();
  await expect(page.getByRole("button", { name: "Remove" })).toBeDisabled();
  await page.getByRole("link", { name: "See your payment" }).click();
  await expect.poll(() => sent.length).toBeGreaterThan(1);
  hold.release();
  await expectPaidOnce(page);
  expect(keysOf(sent)).toHaveLength(1);
});

test("a tab closed mid-payment is picked up by a new one", async ({
  page,
  context,
  shop,
  sent,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  const hold = await payAndHold(page, shop);
  await page.close();

  const reopened = await context.newPage();
  const resume = await delayRequests(reopened, "**/api/trpc/payments.resume");
  await reopened.goto("/checkout");
  await expect(status(reopened)).toContainText(CONFIRMING);
  await expect(payButton(reopened)).toBeDisabled();
  hold.release();
  resume();
  await expectPaidOnce(reopened);
  expect(keysOf(sent)).toHaveLength(1);
});

test("a tab reopened after the charge offers the receipt", async ({
  page,
  context,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  await payWithoutReply(page);
  await page.close();
  const reopened = await context.newPage();
  await reopened.goto("/checkout");
  await reopened.getByRole("link", { name: "View your receipt" }).click();
  await expectPaidOnce(reopened);
});

test("two tabs that both pay get one order", async ({
  page,
  context,
  shop,
  sent,
  expectPaidOnce,
}) => {
  const other = await context.newPage();
  await reachCheckout(page);
  await reachCheckout(other);
  const hold = holdMidPayment(shop);
  await Promise.all([payButton(page).click(), payButton(other).click()]);
  await hold.reached;
  await expect.poll(() => keysOf(sent)).toHaveLength(2);
  hold.release();
  await expectPaidOnce(page);
  await expectPaidOnce(other);
  expect(other.url()).toBe(page.url());
});

test("a tab duplicated mid-payment shares the key", async ({
  page,
  shop,
  sent,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  const hold = await payAndHold(page, shop);
  const duplicate = await duplicateTab(page);
  await expect(status(duplicate)).toContainText(CONFIRMING);
  hold.release();
  await expectPaidOnce(page);
  await expectPaidOnce(duplicate);
  expect(keysOf(sent)).toHaveLength(1);
});

test("a duplicated tab that buys something else does not use the old key", async ({
  page,
  sent,
  stripe,
}) => {
  await reachCheckout(page);
  await payWithoutReply(page);
  await setCartItem(page, "display-typeface");
  const duplicate = await duplicateTab(page);
  await expect(duplicate.getByText("Your earlier payment went through")).toBeVisible();
  await payWith(duplicate, CARDS.good);
  await expect(receiptHeading(duplicate)).toBeVisible();
  expect(stripe.charged()).toEqual([1900, 7900]);
  expect(keysOf(sent)).toHaveLength(2);
});

test("with storage blocked, retries keep the key and a reload finds the payment", async ({
  page,
  shop,
  sent,
  expectPaidOnce,
}) => {
  await page.addInitScript(() => {
    Object.defineProperty(window, "sessionStorage", {
      get() {
        throw new DOMException("Access is denied", "SecurityError");
      },
    });
  });
  await reachCheckout(page);
  await page.route(PAY_URL, (route) => route.abort(), { times: 1 });
  const hold = await payAndHold(page, shop);

  const resume = await delayRequests(page, "**/api/trpc/payments.resume");
  await page.reload();
  await expect(status(page)).toContainText(CONFIRMING);
  hold.release();
  resume();
  await expectPaidOnce(page);
  expect(sent).toEqual([sent[0], sent[0]]);
});
