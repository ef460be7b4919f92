import { expect, type Page } from "@playwright/test";
import { addStaff, signIn } from "../support/accounts";
import { createCustomer } from "../support/customer";
import { hasPostgres } from "../support/database";
import type { Shop } from "../support/shop";
import { fillAddress, reachShippedCheckout } from "./delivery";
import { test } from "./fixtures";
import {
  button,
  delayRequests,
  fillForm,
  heading,
  payButton,
  reachCheckout,
  receiptHeading,
  returnToTab,
  setCartItem,
  status,
} from "./shopper";

const main = (page: Page) => page.getByRole("main");
const details = (page: Page) => page.getByRole("region", { name: "Order details" });

test("the receipt comes with the answer, and stays as it is when its own page arrives", async ({
  page,
  stripe,
}) => {
  await setCartItem(page);
  await reachShippedCheckout(page);
  await fillAddress(page);
  await fillForm(page);
  await expect(payButton(page)).toHaveText(/^Pay \$/);
  await expect(payButton(page)).toBeEnabled();
  const sendOrder = await delayRequests(page, "**/orders.get*");
  await payButton(page).click();
  await expect(receiptHeading(page)).toBeInViewport();
  expect(page.url()).toMatch(/\/orders\/[\da-f-]{36}$/);
  // The time is the browser's until the order has come.
  const readFacts = async () => {
    const texts = await page
      .getByRole("region", { name: /Order details|Delivery/ })
      .allInnerTexts();
    return texts.join().replace(/Date.*Email/s, "");
  };
  const early = await readFacts();
  const keepShopping = page.getByRole("link", { name: "Keep shopping" });
  await keepShopping.focus();

  sendOrder();
  await expect(heading(page, "Downloads")).toBeVisible();
  await expect(page).toHaveTitle(/^Your order/);
  await expect(keepShopping).toBeFocused();
  expect(await readFacts()).toBe(early);

  await keepShopping.click();
  await expect(page).toHaveURL("/");
  await expect(receiptHeading(page)).toHaveCount(0);
  await page.goBack();
  await expect(receiptHeading(page)).toBeVisible();
  await page.reload();
  await expect(heading(page, "Downloads")).toBeVisible();
  expect(await readFacts()).toBe(early);
  expect(stripe.charged()).toHaveLength(1);
});

test("Back finds the receipt, even if it was left before its own page arrived", async ({
  page,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  const sendOrder = await delayRequests(page, "**/orders.get*");
  await payButton(page).click();
  await page.getByRole("link", { name: "Keep shopping" }).click();
  await expect(page).toHaveURL("/");
  await expect(receiptHeading(page)).toHaveCount(0);
  sendOrder();
  await page.goBack();
  await expectPaidOnce(page);
});

test.describe("other ways to pay", () => {
  test.skip(!hasPostgres, "A staff login is added from a second process");
  test.beforeAll(({ shop }) => setMethods(shop, ["card", "paypal", "us_bank_account"]));
  test.afterAll(({ shop }) => setMethods(shop, ["card"]));

  async function setMethods(shop: Shop, paymentMethods: string[]) {
    const staff = await signIn(createCustomer(shop.url), await addStaff(shop));
    const { version } = (await staff.query("shop.get")).data;
    expect((await staff.mutate("manage.saveShop", { version, paymentMethods })).status).toBe(200);
  }

  /** Pays through the API, and opens the order as that customer. */
  async function openOrder(page: Page, shop: Shop, card: string) {
    const customer = createCustomer(shop.url);
    const input = await customer.prepareCheckout(shop.simulator, { card });
    const { orderId } = (await customer.mutate("checkout.pay", input)).data;
    await page.setExtraHTTPHeaders({ cookie: customer.cookie() });
    await page.goto(`/orders/${orderId}`);
    const key = { idempotencyKey: input.idempotencyKey };
    return { customer, key, orderId, intentId: String(shop.simulator.intents().at(-1)?.id) };
  }

  test("a debit is shown as accepted, and if it fails its mail's link orders again", async ({
    page,
    shop,
  }) => {
    const { orderId, intentId } = await openOrder(page, shop, "us_bank_account");
    await expect(status(page)).toContainText(/Your order is accepted.*up to 4 business days/);
    await expect(details(page)).toContainText("To be paid by ACH Direct Debit$19.00");
    await expect(heading(page, "Downloads")).toHaveCount(0);
    await page.goto("/orders");
    await expect(main(page).getByRole("listitem")).toHaveText([/4 business days.*Processing/]);

    shop.simulator.settleDebit(intentId, "failed");
    const [{ token }] = await shop.sql`
      with due as (update payments set next_check_at = now() where order_id = ${orderId})
      select access_token as token from orders where id = ${orderId}`;
    await page.setExtraHTTPHeaders({});
    await page.goto(`/orders/${orderId}?token=${token}`);
    await expect(async () => {
      await returnToTab(page);
      await expect(status(page)).toContainText("did not pay the direct debit", { timeout: 500 });
    }).toPass();
    await button(page, "Order again").click();
    await expect(page).toHaveURL("/cart");
    await expect(main(page).getByRole("listitem")).toHaveText([/Field Guide/]);
  });

  test("a redirect is named while it waits and once paid, and a canceled one is never “not charged”", async ({
    page,
    shop,
  }) => {
    const paid = await openOrder(page, shop, "paypal");
    await expect(heading(page, "We're waiting for PayPal")).toBeVisible();
    shop.simulator.answerBank(paid.intentId, "approve");
    await paid.customer.mutate("payments.resume", paid.key);
    await expect(details(page)).toContainText("Paid with PayPal$19.00");

    const { customer, key } = await openOrder(page, shop, "paypal");
    await customer.mutate("payments.abandon", key);
    await expect(status(page)).toContainText("the money may leave your account");
    await expect(main(page)).not.toContainText(/not (been )?charged/i);
  });
});
