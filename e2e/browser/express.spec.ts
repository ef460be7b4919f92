import { randomUUID } from "node:crypto";
import { expect, type Page } from "@playwright/test";
import { signedInStaff } from "../support/accounts";
import { hasPostgres } from "../support/database";
import { expectAccessible } from "./accessibility";
import { giveCredit, signUp } from "./account-holder";
import { codeField, summary } from "./delivery";
import { sheetOf, standInForWallet } from "./express-stand-in";
import { test as base, keysOf } from "./fixtures";
import {
  alerts,
  button,
  CARDS,
  CONFIRMING,
  fillForm,
  heading,
  holdMidPayment,
  PAY_URL,
  payButton,
  receiptHeading,
  setCartItem,
} from "./shopper";
import { standInForStripe } from "./stripe-js-stand-in";
import { openSheet, simulatedWallet, standInWallet, type Wallet } from "./wallets";

const MUG = "stoneware-mug";
const INTERNATIONAL = "00000000-0000-4000-8000-000000000003";

type Manage = (name: string, input: object) => Promise<void>;

/** These fixtures give the file a shop of its own, which ships only within the US. */
const test = base.extend<
  { visit(kind: Kind, path: string): Promise<Wallet> },
  { manage: Manage; elementUrl: string | undefined }
>({
  manage: [
    async ({ shop }, use) => {
      const staff = await signedInStaff(shop);
      const manage: Manage = async (name, input) => {
        const version = name === "saveShop" ? (await staff.query("shop.get")).data.version : 0;
        const reply = await staff.mutate(`manage.${name}`, { version, ...input });
        expect(reply.status, reply.text).toBe(200);
      };
      await manage("removeShippingRate", { id: INTERNATIONAL });
      await use(manage);
    },
    { scope: "worker", auto: true },
  ],
  elementUrl: [
    async ({ shop }, use) => {
      const env = { STRIPE_CARD_FORM: "element" };
      await use(hasPostgres ? (await shop.addServer({ env })).url : undefined);
    },
    { scope: "worker" },
  ],
  visit: ({ page, context, shop, elementUrl }, use) =>
    use(async (kind, path) => {
      if (kind === "simulated") return page.goto(path).then(() => simulatedWallet(page));
      test.skip(!elementUrl, "A second server needs PostgreSQL");
      await standInForWallet(context, shop.simulator.url);
      await page.goto(elementUrl + path);
      return standInWallet(page);
    }),
});

const KINDS = ["simulated", "Stripe.js"] as const;
type Kind = (typeof KINDS)[number];

const main = (page: Page) => page.getByRole("main");

async function readOrder(page: Page) {
  await expect(receiptHeading(page)).toBeVisible();
  const input = JSON.stringify({ orderId: page.url().split("/").at(-1) });
  const reply = await page.request.get("/api/trpc/orders.get", { params: { input } });
  return (await reply.json()).result.data;
}

for (const kind of KINDS) {
  for (const path of ["/cart", "/checkout"]) {
    test(`${kind} on ${path}: the address and rate set the total, and a double confirm with a lost reply pays it once`, async ({
      page,
      visit,
      stripe,
      sent,
    }) => {
      await setCartItem(page, MUG);
      const wallet = await visit(kind, path);
      await openSheet(wallet);
      expect(await wallet.pickAddress("Ottawa")).toBe(false);
      await expect(page.getByText("We don't ship to that country.")).toBeVisible();
      expect(await wallet.pickAddress("Salem")).toBe(true);
      await wallet.expectTotal(3400);
      await wallet.pickAddress("Albany");
      await wallet.expectTotal(3702);
      await wallet.pickRate("Express");
      await wallet.expectTotal(5008);
      await expectAccessible(page);

      await page.route(PAY_URL, (route) => route.fetch().then(() => route.abort()), { times: 1 });
      const headStart = page.waitForRequest("**/checkout.headStart");
      await wallet.approve(CARDS.good, 2);
      expect(await readOrder(page)).toMatchObject({
        ...{ total: 5008, shippingName: "Express", email: "wallet@example.com" },
        address: { name: "Alex Example", line1: "1 Example Street", postalCode: "12207" },
      });
      expect(stripe.charged()).toEqual([5008]);
      expect(stripe.intents()).toEqual(["succeeded"]);
      expect(keysOf(sent)).toEqual([(await headStart).postDataJSON().idempotencyKey]);
      expect(sent[0]).toMatchObject({ expectedTotal: 5008, expectedDigest: expect.any(String) });
      if (kind === "Stripe.js") expect((await sheetOf(page).state()).failures).toEqual([]);
    });
  }
}

for (const [kind, path] of [
  ["simulated", "/checkout"],
  ["Stripe.js", "/cart"],
] as const) {
  test(`${kind} on ${path}: a price that changes under the open sheet is refused, and the next sheet has it`, async ({
    page,
    visit,
    manage,
    stripe,
  }) => {
    const courier = {
      id: randomUUID(),
      name: "Courier",
      country: "DE",
      freeFrom: null,
      currency: "usd",
    };
    await manage("saveShippingRate", { ...courier, price: 1200 });
    await setCartItem(page, MUG);
    const wallet = await visit(kind, path);
    await openSheet(wallet);
    await wallet.pickAddress("Berlin");
    await wallet.expectTotal(4760);
    await manage("saveShippingRate", { ...courier, version: 1, price: 2200 });
    await wallet.approve();
    await expect(main(page)).toContainText(/didn't go through.*changed.*not been charged/);
    expect(stripe.charged()).toEqual([]);
    if (kind === "Stripe.js") {
      const message = expect.stringContaining("$59.50");
      expect((await sheetOf(page).state()).failures).toEqual([{ reason: "fail", message }]);
    }

    await openSheet(wallet);
    await wallet.pickAddress("Berlin");
    await wallet.expectTotal(5950);
    await wallet.approve();
    await expect(receiptHeading(page)).toBeVisible();
    expect(stripe.charged()).toEqual([5950]);
    await manage("removeShippingRate", { id: courier.id });
  });

  test(`${kind} on ${path}: taxed downloads show their tax before approval, and pass 3-D Secure`, async ({
    page,
    visit,
    manage,
    stripe,
  }) => {
    const canada = { country: "CA", region: "" };
    await manage("saveTaxRate", { ...canada, rate: 5000, appliesToDownloads: true });
    await setCartItem(page);
    const wallet = await visit(kind, path);
    await openSheet(wallet);
    await wallet.pickAddress("Ottawa");
    await wallet.expectTotal(1995);
    await wallet.approve(CARDS.challenged);
    await button(page, "Pass").click();
    expect((await readOrder(page)).address).toEqual({ country: "CA", region: "ON" });
    expect(stripe.charged()).toEqual([1995]);
    await manage("removeTaxRate", canada);
  });
}

test("a cancel resets Elements' amount, and a sheet cannot pay unpriced or for unseen goods", async ({
  page,
  visit,
  sent,
}) => {
  await setCartItem(page, MUG);
  const wallet = await visit("Stripe.js", "/checkout");
  const { state } = sheetOf(page);
  await openSheet(wallet);
  await wallet.pickAddress("Albany");
  await wallet.cancel();
  await expect.poll(async () => (await state()).group.amount).toBe(2800);

  await openSheet(wallet);
  await wallet.expectTotal(2800);
  await wallet.approve();
  await expect(alerts(page)).toContainText("You have not been charged");
  expect((await state()).failures).toHaveLength(1);

  await openSheet(wallet);
  await setCartItem(page, MUG, 2);
  expect(await wallet.pickAddress("Salem")).toBe(false);
  await expect(alerts(page)).toContainText("Your cart has changed");
  expect(sent).toEqual([]);
});

test("Elements has the intent's methods, and shows only the wallets that are on and available", async ({
  page,
  context,
  shop,
  visit,
  manage,
}) => {
  await manage("saveShop", { paymentMethods: ["card", "link", "paypal", "us_bank_account"] });
  await setCartItem(page);
  const wallet = await visit("Stripe.js", "/checkout");
  await openSheet(wallet);
  const { group, element } = await sheetOf(page).state();
  expect(element.paymentMethods).toMatchObject({ link: "auto", paypal: "never" });
  await wallet.approve();
  await expect(receiptHeading(page)).toBeVisible();
  expect(shop.simulator.intents().at(-1)).toMatchObject({
    payment_method_types: group.allowedPaymentMethodTypes,
    payment_method_options: group.paymentMethodOptions,
  });

  await manage("saveShop", { paymentMethods: ["card"] });
  await setCartItem(page, MUG);
  await visit("Stripe.js", "/checkout");
  await expect(wallet.button).toBeVisible();
  expect((await sheetOf(page).state()).element.paymentMethods.link).toBe("never");

  await standInForStripe(context, shop.simulator.url);
  await page.reload();
  await expect(payButton(page)).toHaveJSProperty("disabled", false);
  const form = await page.getByRole("form").boundingBox();
  expect(form.y).toBe((await summary(page).boundingBox()).y);

  await manage("saveShop", { paymentMethods: ["paypal"] });
  const simulated = await visit("simulated", "/checkout");
  await expect(summary(page)).toBeVisible();
  await expect(simulated.button).toHaveCount(0);
  await manage("saveShop", { paymentMethods: ["card"] });
});

test("the checkout's code and credit apply, and a repeat must be confirmed first", async ({
  page,
  shop,
  visit,
  stripe,
}) => {
  await signUp(page);
  await giveCredit(page, shop, 1000);
  await setCartItem(page);
  const wallet = await visit("simulated", "/checkout");
  await page.getByLabel("Use $10.00 of store credit").check();
  await codeField(page).fill("welcome10");
  await openSheet(wallet);
  await wallet.expectTotal(710);
  await wallet.approve();
  expect(await readOrder(page)).toMatchObject({ discountCode: "WELCOME10", creditAmount: 1000 });

  await setCartItem(page);
  for (const path of ["/cart", "/checkout"]) {
    await page.goto(path);
    await expect(async () => {
      await wallet.button.click();
      await expect(alerts(page).getByText("within the last hour")).toBeVisible({ timeout: 1000 });
    }).toPass({ timeout: 30_000 });
    expect(await wallet.isOpen()).toBe(false);
  }
  await page.getByLabel("Yes, buy it again").check();
  await openSheet(wallet);
  await wallet.approve();
  await expect(receiptHeading(page)).toBeVisible();
  expect(stripe.charged()).toEqual([1000, 710, 1900]);
});

test("a sheet that is approved after Pay sends nothing", async ({
  page,
  shop,
  visit,
  sent,
  expectPaidOnce,
}) => {
  await setCartItem(page);
  const wallet = await visit("Stripe.js", "/checkout");
  await openSheet(wallet);
  await page.getByLabel("Email").fill("buyer@example.com");
  await page.getByLabel("Stand-in card").fill(CARDS.good);
  const hold = holdMidPayment(shop);
  await payButton(page).click();
  await hold.reached;
  await wallet.approve();
  await expect(alerts(page)).toContainText("Another payment for this cart is under way");
  hold.release();
  await expectPaidOnce(page);
  expect(keysOf(sent)).toHaveLength(1);
});

test("a sheet that is approved after another tab has paid says so", async ({
  page,
  context,
  visit,
  expectPaidOnce,
  stripe,
}) => {
  await setCartItem(page);
  const wallet = await visit("simulated", "/cart");
  await openSheet(wallet);
  const other = await context.newPage();
  await other.goto("/checkout");
  await expect(payButton(other)).toBeEnabled();
  await fillForm(other);
  await payButton(other).click();
  await expectPaidOnce(other);
  await wallet.approve();
  await expect(main(page)).toContainText("Already ordered in another tab, with other details");
  expect(stripe.charged()).toEqual([1900]);
});

test("on the cart, a decline is shown, and a reload mid-payment and Back end truthfully", async ({
  page,
  shop,
  visit,
  expectPaidOnce,
}) => {
  await setCartItem(page);
  await page.goto("/cart?before");
  const wallet = await visit("simulated", "/cart");
  await openSheet(wallet);
  await wallet.cancel();
  await openSheet(wallet);
  await wallet.approve(CARDS.declined);
  await expect(main(page)).toContainText("Your card was declined");
  await expectAccessible(page);

  await openSheet(wallet);
  const hold = holdMidPayment(shop);
  await wallet.approve();
  await hold.reached;
  await expect(button(page, "Remove")).toBeDisabled();
  await page.reload();
  await expect(page.getByText(CONFIRMING)).toBeVisible();
  await expect(wallet.button).toHaveCount(0);
  hold.release();
  await expectPaidOnce(page);
  await page.goBack();
  await expect(heading(page, "Your cart is empty")).toBeVisible();
});

test("a wallet's request that a reload cut off is finished from the cart", async ({
  page,
  visit,
  sent,
  expectPaidOnce,
}) => {
  await setCartItem(page);
  const wallet = await visit("simulated", "/cart");
  await openSheet(wallet);
  await page.route(PAY_URL, () => {}, { times: 1 });
  await Promise.all([page.waitForRequest(PAY_URL), wallet.approve()]);
  await page.reload();
  const link = page.getByRole("link", { name: "See how it stands" });
  await expect(link).toBeVisible();
  await expect(wallet.button).toHaveCount(0);
  await link.click();
  await expectPaidOnce(page);
  expect(keysOf(sent)).toHaveLength(1);
});

test("the cart names the method that waits for its customer, and a debit closes it", async ({
  page,
  shop,
  manage,
}) => {
  await manage("saveShop", { paymentMethods: ["card", "paypal", "us_bank_account"] });
  const call = async (path: string, data: object) =>
    (await (await page.request.post(`/api/trpc/${path}`, { data })).json()).result.data;
  const { id: cartId } = await call("cart.setItem", { productId: "field-guide", quantity: 1 });
  const pay = (idempotencyKey: string, method: string) =>
    call("checkout.pay", {
      ...{ idempotencyKey, cartId, expectedTotal: 1900, email: "buyer@example.com" },
      confirmationToken: shop.simulator.createToken(method),
    });
  const idempotencyKey = randomUUID();
  await pay(idempotencyKey, "paypal");
  await page.goto("/cart");
  await expect(page.getByText("Finish paying with PayPal")).toBeVisible();
  await call("payments.abandon", { idempotencyKey, cartId });

  const hold = holdMidPayment(shop);
  const debit = pay(randomUUID(), "us_bank_account");
  await hold.reached;
  await page.reload();
  await expect(page.getByText(CONFIRMING)).toBeVisible();
  hold.release();
  await expect(page).toHaveURL(`/orders/${(await debit).orderId}`);
  await manage("saveShop", { paymentMethods: ["card"] });
});
