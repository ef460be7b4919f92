import { expect, type Page } from "@playwright/test";
import sharp from "sharp";
import { createCustomer } from "../support/customer";
import { hasPostgres } from "../support/database";
import type { Shop } from "../support/shop";
import { expectAccessible } from "./accessibility";
import { amount, authenticate, panel, refund, refundButton, test } from "./admin-staff";
import { button, delayRequests } from "./shopper";

test.skip(!hasPostgres, "A staff login is added from a second process");
// Settings of its own give this file a shop of its own, whose prices it can change.
test.use({ shopSettings: {}, timezoneId: "Asia/Tokyo" });
test.beforeEach(({ page, shop, staffEmail }) => authenticate(page, shop, "sign-in", staffEmail));

const field = (page: Page, label: string) => page.locator("main form").getByLabel(label).first();
const row = (page: Page, text: string) => page.getByRole("listitem").filter({ hasText: text });
const link = (page: Page, name: string) => page.getByRole("link", { name, exact: true });
const expectText = (page: Page, text: string) => expect(page.getByRole("main")).toContainText(text);

/** axe takes a link that has scrolled partly under the sticky header for one that is too small. */
async function expectAccessibleFromTop(page: Page) {
  await page.evaluate(() => scrollTo(0, 0));
  await expectAccessible(page);
}

async function fill(page: Page, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(value);
}

async function save(page: Page, outcome: string) {
  await button(page, "Save").click();
  await expectText(page, outcome);
}

/** The server saves, and the browser never hears of it. */
async function saveWithoutReply(page: Page, outcome: string) {
  await page.route("**/manage.save*", (it) => it.fetch().then(() => it.abort()), { times: 1 });
  await save(page, "We couldn't confirm that this was saved");
  await button(page, "Try again").click();
  await expectText(page, outcome);
}

async function cartOf(shop: Shop, quantity: number) {
  const customer = createCustomer(shop.url);
  const purchase = { productId: "stoneware-mug", quantity };
  const input = await customer.prepareCheckout(shop.simulator, purchase);
  const quote = async (choices: object) =>
    (await customer.mutate("checkout.quote", { cartId: input.cartId, ...choices })).data;
  return { customer, input, quote };
}

test("an order shows its address and terms, and is refunded by units", async ({ page, shop }) => {
  const { customer, input, quote } = await cartOf(shop, 3);
  const name = "مشتري <b>試験</b>";
  const address = { country: "DE", name, line1: "Тест 1", city: "Testort", postalCode: "10115" };
  const choices = { address, discountCode: "WELCOME10" };
  const expectedTotal = (await quote(choices)).total;
  await customer.mutate("checkout.pay", { ...input, ...choices, expectedTotal });

  await page.goto("/admin/to-ship");
  await expectText(page, `${name} Тест 1 10115 Testort Germany`);
  await expectText(page, "Send by International");
  await expectAccessibleFromTop(page);
  await page.getByRole("link", { name: /^Order \w{8}/ }).click();
  await expectText(page, "Discount WELCOME10-$8.40Shipping International$14.00Tax $17.02");
  await expectText(page, name);
  await panel(page).getByLabel("Units of").selectOption("2");
  await expectAccessibleFromTop(page);
  await expect(refundButton(page)).toHaveText("Refund $59.97");
  await refund(page);
  await expectText(page, "$59.97 refunded");
  expect(shop.simulator.refunds().map((it) => it.amount)).toEqual([5997]);

  await button(page, "Make another refund").click();
  await expect(amount(page)).toHaveValue(((expectedTotal - 5997) / 100).toFixed(2));
});

test("a product is made once, with a picture, and a stale form is refused", async ({ page }) => {
  const choose = (buffer: Buffer) =>
    field(page, "Picture").setInputFiles({ name: "a.png", mimeType: "image/png", buffer });
  await page.goto("/admin/products");
  await expectAccessibleFromTop(page);
  await button(page, "Add a product").click();
  await fill(page, { Name: "Teapot", Price: "1,250", Stock: "1,000" });
  await save(page, "Check the marked fields");
  await expect(field(page, "Price")).toBeFocused();
  await expect(field(page, "Price")).toHaveAccessibleDescription(/could be 1250 or a decimal/);
  await expectAccessibleFromTop(page);

  await fill(page, { Price: "many" });
  await expect(field(page, "Price"), "judged only on Save").toHaveAccessibleDescription("");
  await fill(page, { Price: "12,50" });
  await choose(Buffer.from("no picture"));
  await saveWithoutReply(page, "The product is saved, but not this picture");
  const canvas = { width: 1600, height: 1200, channels: 3, background: "teal" } as const;
  await choose(await sharp({ create: canvas }).png().toBuffer());
  await button(page, "Save").click();
  await expect(row(page, "Teapot")).toContainText("$12.50 · shipped · 1,000 left");

  const other = await page.context().newPage();
  await other.goto("/");
  await expect(row(other, "Teapot").locator("img")).toHaveJSProperty("naturalWidth", 1200);
  await other.goto("/admin/products");
  for (const it of [page, other]) await button(it, "Edit Teapot").click();
  await field(other, "Archived").check();
  await save(other, "Teapot Archived");
  await fill(page, { Name: "Kettle" });
  await save(page, "This has been saved since you opened it");
  await expect(field(page, "Name")).toHaveValue("Kettle");
  expect(await (await page.request.get("/api/trpc/catalog.list")).text()).not.toMatch(
    /Teapot|Kettle/,
  );
});

test("a list's tab and Back both close its form, and Cancel leaves no step behind", async ({
  page,
}) => {
  const form = page.locator("main form");
  for (const [path, tab, edit] of [
    ["/admin/products", "Products", "Edit Stoneware Mug"],
    ["/admin/settings/shipping", "Shipping", "Add a rate"],
    ["/admin/settings/tax", "Tax", "Edit United States, California"],
    ["/admin/settings/codes", "Discount codes", "Edit WELCOME10"],
  ]) {
    await page.goto(path);
    for (const leave of [
      () => button(page, "Cancel").dblclick(),
      () => page.goBack(),
      () => link(page, tab).click(),
    ]) {
      await button(page, edit).click();
      await expect(form).toBeVisible();
      await leave();
      await expect(form).toBeHidden();
      await expect(page).toHaveURL(path);
    }
  }
  await page.goto("/admin/products");
  await button(page, "Edit Stoneware Mug").click();
  await page.reload();
  await expect(field(page, "Price")).toHaveValue("28.00");
  await button(page, "Cancel").click();
  await expect(button(page, "Edit Stoneware Mug")).toBeEnabled();
  await page.goBack();
  await expect(page).toHaveURL("/admin/settings/codes");
});

test("a save that ends after Back shows in the list, and goes back no further", async ({
  page,
}) => {
  await page.goto("/admin/products");
  await button(page, "Add a product").click();
  await fill(page, { Name: "Coaster", Price: "3" });
  const release = await delayRequests(page, "**/manage.saveProduct");
  await save(page, "Saving…");
  await page.goBack();
  await expect(button(page, "Add a product")).toBeEnabled();
  release();
  await expect(row(page, "Coaster")).toContainText("$3.00");
  await expect(page).toHaveURL("/admin/products");
});

test("a price under Stripe's minimum is pointed out in the form and in the list", async ({
  page,
}) => {
  const warning = "Under Stripe's minimum: an order must come to $0.50 to be charged.";
  await page.goto("/admin/products");
  await button(page, "Add a product").click();
  for (const [Price, hint] of [
    ["0", ""],
    ["0.50", ""],
    ["0.49", warning],
  ]) {
    await fill(page, { Name: "Sticker", Price });
    await expect(field(page, "Price")).toHaveAccessibleDescription(hint);
  }
  await save(page, "The product is saved");
  await expect(row(page, warning)).toContainText("Sticker");
});

test("a code that the checkout would refuse has a badge that says why", async ({ page }) => {
  const usual = { version: 0, rate: 1000, amount: null, currency: "usd", isArchived: false };
  const [past, future] = ["2020-01-01T00:00:00Z", "2040-01-01T00:00:00Z"];
  const codes = [
    { title: "OLD Expired", expiresAt: past, useLimit: null },
    { title: "SPENT Used up", expiresAt: future, useLimit: 0 },
    { title: "SHELVED Archived", expiresAt: past, useLimit: 0, isArchived: true },
    { title: "LIVE", expiresAt: future, useLimit: 1 },
  ];
  for (const { title, ...code } of codes) {
    const data = { ...usual, ...code, code: title.split(" ")[0] };
    await expect(await page.request.post("/api/trpc/manage.saveDiscountCode", { data })).toBeOK();
  }
  await page.goto("/admin/settings/codes");
  for (const { title } of codes)
    await expect(row(page, title).locator("p").first()).toHaveText(title);
});

test("a tax rate's region is named, not numbered", async ({ page }) => {
  await page.goto("/admin/settings/tax");
  await button(page, "Add a rate").click();
  await field(page, "Country").selectOption("Japan");
  await field(page, "Region").selectOption("13");
  await fill(page, { Rate: "10" });
  await save(page, "Japan, Tokyo10%");
});

test("staff choose ways to pay, wait for a debit, and are warned before they refund it", async ({
  page,
  shop,
}) => {
  const { simulator } = shop;
  simulator.setWebhooks({ url: `${shop.url}/api/webhooks/stripe` });
  const method = (name: string) => page.getByRole("checkbox", { name, exact: true });
  const other = await page.context().newPage();
  for (const it of [other, page]) await it.goto("/admin/settings");
  await expect(method("iDEAL")).toHaveAccessibleDescription(/leaves the shop.*Not offered in USD/);
  await method("Card").uncheck();
  await method("iDEAL").check();
  await save(page, "Choose a way to pay that takes USD.");
  await method("Link").check();
  await save(page, "Link needs Card too.");
  await expect(method("Card")).toBeFocused();
  await expectAccessibleFromTop(page);
  await method("Card").check();
  await method("ACH Direct Debit").check();
  await saveWithoutReply(page, "Saved");
  await other.getByRole("checkbox", { name: "PayPal" }).check();
  await save(other, "This has been saved since you opened it");
  const customer = createCustomer(shop.url);
  const { paymentMethods } = (await customer.query("shop.get")).data;
  expect(paymentMethods).toEqual(["card", "link", "ideal", "us_bank_account"]);

  const input = await customer.prepareCheckout(simulator, { card: "us_bank_account" });
  await customer.mutate("checkout.pay", input);
  await page.goto("/admin/to-ship");
  await link(page, "1 debit is processing").click();
  await row(page, "ACH Direct Debit").click();
  await expectText(page, "expected within 4 business days");
  await button(page, "Cancel this order").click();
  await button(page, "Confirm the cancellation").click();
  await expectText(page, "it can no longer be stopped");

  const intentId = String(simulator.intents().at(-1)?.id);
  simulator.settleDebit(intentId, "succeeded");
  await simulator.webhooksSettled();
  await page.reload();
  await expect(panel(page)).toContainText("This refund could be paid twice");
  await expect(panel(page)).toContainText("for 180 more days, and only of the whole $19.00");
  await amount(page).fill("5");
  await refundButton(page).click();
  await expect(amount(page)).toHaveAccessibleDescription(/can be refunded only in full/);
  await expectAccessibleFromTop(page);
  await amount(page).fill("19");
  await refund(page);
  await expectText(page, "$19.00 to the bank account");
  simulator.returnDebit(intentId);
  await simulator.webhooksSettled();
  await page.reload();
  await expectText(page, "they have got back $19.00 more than they paid");
});

test("rates, a code and the currency all reach the checkout", async ({ page, shop }) => {
  const { quote } = await cartOf(shop, 1);
  const choices = { address: { country: "CA", region: "Ontario" }, discountCode: "spring" };

  await page.goto("/admin/settings/shipping");
  await button(page, "Add a rate").click();
  await field(page, "Country").selectOption("Canada");
  await fill(page, { Price: "0", "Free from": "1,000.00" });
  await save(page, "Enter a name.");
  await fill(page, { Name: "Post" });
  await save(page, "$0.00 · free from $1,000.00");
  await button(page, "Edit Canada: Post").click();
  await fill(page, { Price: "$5" });
  await save(page, "$5.00 · free");
  page.once("dialog", (dialog) => dialog.accept());
  await button(page, "Remove United States: Express").click();
  await expect(row(page, "Express")).toBeHidden();
  await expectAccessibleFromTop(page);

  await page.getByRole("link", { name: "Tax" }).click();
  await expectText(page, "Tax rates");
  await button(page, "Add a rate").click();
  await field(page, "Country").selectOption("Canada");
  await field(page, "Region").selectOption("Ontario");
  await fill(page, { Rate: "8,875 %" });
  await save(page, "Canada, Ontario8.875%");
  await button(page, "Edit Canada, Ontario").click();
  await fill(page, { Rate: "10" });
  await save(page, "Canada, Ontario10%");
  await expectAccessibleFromTop(page);

  await page.getByRole("link", { name: "Discount codes" }).click();
  await button(page, "Add a code").click();
  await field(page, "Takes off").selectOption("A fixed sum");
  await fill(page, { Code: "spring", Amount: "3", Expires: "2040-01-01T09:00", "Use limit": "2" });
  await save(page, "$3.00 off · 0 of 2 uses");
  await expect(row(page, "SPRING").locator("time")).toHaveAttribute("datetime", /2040-01-01T00:00/);
  await expectAccessibleFromTop(page);
  await button(page, "Edit SPRING").click();
  await expect(field(page, "Expires")).toHaveValue("2040-01-01T09:00");
  await fill(page, { Amount: "4" });
  await save(page, "$4.00 off");
  expect(await quote(choices)).toMatchObject({ discount: 400, shipping: 500, tax: 290 });

  await page.getByRole("link", { name: "Settings" }).click();
  await field(page, "Currency").selectOption("jpy");
  await save(page, "Enter a rate above zero");
  await expectText(page, "Existing store credit stays in USD and cannot be spent");
  await expect(link(page, "See who holds credit")).toHaveAttribute("href", "/admin/credit");
  await expectAccessibleFromTop(page);
  await fill(page, { Name: "Tea House", "Exchange rate": "150", "Link to the terms": "terms" });
  await expectText(page, "A price of $100.00 becomes ¥15,000.");
  await save(page, "Enter a link that starts with https://.");
  await fill(page, { "Link to the terms": "https://example.com/terms" });
  await field(page, "Prices include tax").check();
  await saveWithoutReply(page, "Saved");
  expect(await (await page.request.get("/api/trpc/shop.get")).text()).toContain("Tea House");
  expect(await quote(choices)).toMatchObject({ currency: "jpy", shipping: 750, total: 4350 });
});

test("a shop with no prices is asked for no exchange rate, until it has one", async ({
  page,
  shop,
}) => {
  await shop.sql`update products set price = 0`;
  await shop.sql`delete from shipping_rates`;
  await shop.sql`delete from discount_codes where amount is not null`;
  await page.goto("/admin/settings");
  await field(page, "Currency").selectOption("eur");
  await expectText(page, "cannot be spent once the shop sells in EUR");
  await expect(field(page, "Exchange rate")).toBeHidden();
  await save(page, "Saved");

  await page.reload();
  await field(page, "Currency").selectOption("gbp");
  await shop.sql`update products set price = 1000`;
  await save(page, "Enter a rate at which to convert the prices.");
  await fill(page, { "Exchange rate: 1 EUR in GBP": "0.8" });
  await save(page, "Saved");
  await page.goto("/admin/products");
  await expect(row(page, "Stoneware Mug")).toContainText("£8.00");
});
