import { randomUUID } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { expect, type Page } from "@playwright/test";
import { password } from "../support/accounts";
import { authenticatorCode } from "../support/authenticator";
import { hasPostgres } from "../support/database";
import { projectRoot } from "../support/environment";
import { type Shop, startShop } from "../support/shop";
import { callAuth, giveCredit, signUp, submitCredentials } from "./account-holder";
import { test as base } from "./admin-staff";
import { ADDRESS, codeField, expectPayable, fillAddress, reachShippedCheckout } from "./delivery";
import { saveShop } from "./euro-shop";
import { button, CARDS, challenge, fillCard, payButton, receiptHeading } from "./shopper";
import { translate } from "./translator";

// The tour changes prices and reads the dashboard's totals, so it has a shop of its own.
const test = base.extend({
  shop: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const shop = await startShop();
      await use(shop);
      await shop.close();
    },
    { scope: "worker" },
  ],
});
test.skip(!hasPostgres, "A staff login is added from a second process");

const OREGON = {
  ...ADDRESS,
  "City or town": "Salem",
  "State or region": "OR",
  "Postal code": "97301",
};

/** The route of each page under `app`, such as `/orders/[id]`. */
const ROUTES = readdirSync(join(projectRoot, "app"), { recursive: true, encoding: "utf8" })
  .filter((file) => /^page\./.test(basename(file)))
  .map((file) => dirname(file).split(sep))
  .map((segments) => `/${segments.filter((it) => !/^(\.|\(.*\))$/.test(it)).join("/")}`);

/** These show no amount or status that can change, so they are only opened. */
const FIXED = ["/account", "/account/reset/done", "/admin/staff-only"];
/** These are the tools of `next dev`, and no shop serves them. */
const DEV_ONLY = ["/inbox", "/simulator"];

const routeOf = (page: Page) =>
  new URL(page.url()).pathname
    .replace(/[\da-f-]{36}_\w+/, "[token]")
    .replace(/[\da-f-]{36}/, "[id]");
const changedRoutes = new Set<string>();

const shows = (page: Page, text: string) =>
  expect(page.getByRole("main")).toContainText(text.toUpperCase());

async function open(page: Page, path: string) {
  await page.goto(path);
  await expect(page.locator("main font").first()).toBeAttached();
}

async function mutate(page: Page, path: string, data: object) {
  const reply = await page.request.post(`/api/trpc/${path}`, { data });
  await expect(reply).toBeOK();
}

type Action = () => Promise<unknown>;

/** Expects `act` to bring up a text that was not there, with no new page load. */
async function change(page: Page, act: Action, after: string) {
  const [route, loadedAt] = [routeOf(page), await page.evaluate("performance.timeOrigin")];
  await expect(page.getByRole("main")).not.toContainText(after.toUpperCase());
  await act();
  await shows(page, after);
  expect([routeOf(page), await page.evaluate("performance.timeOrigin")]).toEqual([route, loadedAt]);
  changedRoutes.add(route);
}

/** Changes something behind the open page, and has the page catch up. */
async function follow(page: Page, before: string, act: Action, after: string) {
  const catchUp = "next.router.refresh(); dispatchEvent(new Event('visibilitychange'))";
  await shows(page, before);
  await change(page, () => act().then(() => page.evaluate(catchUp)), after);
}

const press = (page: Page, name: string, after: string) =>
  change(page, () => button(page, name).click(), after);

async function signUpAndIn(page: Page, { sql }: Shop, staffEmail: string) {
  await open(page, "/account/sign-up");
  await change(page, () => submitCredentials(page, staffEmail), "already has an account");
  const email = await signUp(page);
  await open(page, "/account/forgot");
  await page.getByLabel("Email").fill(email);
  await press(page, "Send the link", "Check your email");
  const [{ identifier }] = await sql`select identifier from verifications`;
  await open(page, `/account/reset?token=${identifier.split(":").at(-1)}`);
  await page.getByLabel("New password").fill("short");
  await press(page, "Save password", "Use at least 8 characters");
  for (const route of FIXED) {
    await open(page, route);
    expect(routeOf(page)).toBe(route);
  }
  await open(page, "/no-such-page");
  await callAuth(page, "sign-out", {});
  await open(page, "/account/sign-in?next=/account");
  await change(page, () => submitCredentials(page, staffEmail, "not the password"), "don't match");
  await submitCredentials(page, staffEmail);
  await shows(page, staffEmail);
}

async function fillCart(page: Page, { sql }: Shop) {
  await open(page, "/");
  const reprice = () => sql`update products set price = 2137 where id = 'field-guide'`;
  await follow(page, "$19.00", reprice, "$21.37");
  const sellOut = () => sql`update products set stock = 0 where id = 'numbered-print'`;
  await follow(page, "3 left", sellOut, "Sold out");
  await press(page, "Add to cart Stoneware Mug", "In your cart");
  await open(page, "/cart");
  await press(page, "More Stoneware Mug", "$56.00");
  await press(page, "Remove", "Your cart is empty");
}

/** Resolves to the order's id. */
async function checkOut(page: Page, { simulator, sql }: Shop): Promise<string> {
  await reachShippedCheckout(page);
  await fillAddress(page, "US", OREGON);
  await expectPayable(page, "PAY $34.00");
  await codeField(page).fill("WELCOME10");
  await expectPayable(page, "PAY $31.20");
  await codeField(page).fill("");
  await expectPayable(page, "PAY $34.00");
  await page.getByLabel("Express").check();
  await expectPayable(page, "PAY $46.00");
  const reprice = (price: number) => () =>
    sql`update products set price = ${price} where id = 'stoneware-mug'`;
  await follow(page, "Pay $46.00", reprice(3900), "Pay $57.00");
  await follow(page, "went from $28.00 to $39.00", reprice(2800), "Pay $46.00");
  await fillCard(page, CARDS.declined);
  await press(page, "Pay $46.00", "Your card was declined");
  await fillCard(page, CARDS.challenged);
  await payButton(page).click();
  await expect(challenge(page)).toContainText("$46.00");
  await button(page, "Pass the check").click();
  await expect(receiptHeading(page)).toBeVisible();
  expect(simulator.charges().map((it) => it.amount)).toEqual([4600]);
  return basename(new URL(page.url()).pathname);
}

async function followOrder(page: Page, shop: Shop, orderId: string) {
  const [{ id: paymentId }] =
    await shop.sql`select id from payments where order_id = ${orderId} and status = 'succeeded'`;
  const refund = (amount: number) => () =>
    mutate(page, "refunds.create", { idempotencyKey: randomUUID(), paymentId, amount });
  await open(page, "/orders");
  await follow(page, "Paid", refund(101), "Partly refunded");
  await follow(page, "$1.01", refund(101), "$2.02");
  await open(page, `/orders/${orderId}`);
  await follow(page, "$2.02", refund(101), "$3.03");
  await open(page, "/admin");
  await follow(page, "$3.03", refund(101), "$4.04");

  await open(page, `/admin/orders/${orderId}`);
  await page.getByLabel("Amount").fill("1.01");
  await button(page, "Refund $1.01").click();
  await press(page, "Confirm the refund", "$5.05 refunded");
  await open(page, "/admin/to-ship");
  await press(page, "Mark shipped", "Undo");
  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Undo", "Mark shipped");
  await open(page, `/orders/${orderId}`);
  const ship = () => mutate(page, "admin.markShipped", { orderId });
  await follow(page, "Thank you", ship, "has shipped");
  await open(page, `/admin/orders/${orderId}`);
  await follow(page, "1 shipped", refund(4095), "$46.00 refunded");

  await open(page, "/admin/attention");
  const raiseAlarm = () =>
    shop.sql`insert into alarms (kind, subject, message) values ('audit', ${orderId}, 'Odd sum')`;
  await follow(page, "Nothing needs attention", raiseAlarm, "Odd sum");
  await press(page, "Mark dealt with", "Nothing needs attention");
}

async function topUp(page: Page, shop: Shop) {
  await open(page, "/wallet");
  await page.getByLabel("Amount").fill("12.50");
  await fillCard(page);
  await press(page, "Add $12.50", "Your top-up went through");
  await follow(page, "+$12.50", () => giveCredit(page, shop, 1000), "$22.50");
  await open(page, "/admin/credit");
  await follow(page, "$22.50", () => giveCredit(page, shop, 1000), "$32.50");
}

async function changeSettings(page: Page, { sql }: Shop) {
  await open(page, "/admin/products");
  const reprice = () => sql`update products set price = 49, stock = 7`;
  await follow(page, "$21.37", reprice, "$0.49 · shipped · 7");
  await open(page, "/admin/settings/shipping");
  await follow(page, "$18.00", () => sql`update shipping_rates set price = 777`, "$7.77");
  await open(page, "/admin/settings/tax");
  await follow(page, "19%", () => sql`update tax_rates set rate = 3210`, "3.21%");
  await open(page, "/admin/settings/codes");
  await follow(page, "10% off", () => sql`update discount_codes set rate = 15000`, "15% off");
  await follow(page, "15% off", () => sql`update discount_codes set use_limit = 0`, "Used up");
  await open(page, "/admin/settings");
  await page.getByLabel("Currency").selectOption("eur");
  await page.getByLabel("Exchange rate").fill("0.8");
  await change(page, () => page.getByLabel("Exchange rate").fill("0.9"), "becomes €90.00");
  await press(page, "Save", "Saved");
}

async function payThroughBanks(page: Page, shop: Shop) {
  const { simulator } = shop;
  await saveShop(page.request, { paymentMethods: ["card", "paypal", "sepa_debit"] });
  simulator.setDebitFate("stays_processing");
  await open(page, "/admin/debits");
  await follow(page, "There are none", () => giveCredit(page, shop, 1234, "sepa_debit"), "€12.34");

  await giveCredit(page, shop, 1000, "paypal");
  const intentId = simulator.intents().at(-1)?.id ?? "";
  await open(page, simulator.returnUrlOf(intentId));
  const refuse = async () => simulator.answerBank(intentId, "refuse");
  await follow(page, "waiting to hear from PayPal", refuse, "was not approved");
}

async function turnOnTwoFactor(page: Page) {
  await open(page, "/account/two-factor");
  await page.getByLabel("Password").fill(password);
  await press(page, "Continue", "Three steps");
  const key = await page.locator("main code").innerText();
  await page.getByLabel("Code from the app").fill(authenticatorCode(key));
  await press(page, "Turn on", "sign-in is on");
}

test("a checkout that is translated before it hydrates still follows its total", async ({
  browser,
  shop,
}) => {
  // A context of its own, since React reports the text that it finds changed, and then recovers.
  const page = await browser.newPage({ baseURL: shop.url });
  await translate(page, { isBeforeHydration: true });
  await reachShippedCheckout(page);
  await fillAddress(page, "US", OREGON);
  await expectPayable(page, "PAY $34.00");
  await page.getByLabel("Express").check();
  await expectPayable(page, "PAY $46.00");
  await page.close();
});

test("every page follows its amounts and statuses while it is translated", async ({
  page,
  shop,
  staffEmail,
}) => {
  test.slow();
  const problems = await translate(page);
  await signUpAndIn(page, shop, staffEmail);
  await fillCart(page, shop);
  await followOrder(page, shop, await checkOut(page, shop));
  await topUp(page, shop);
  await changeSettings(page, shop);
  await payThroughBanks(page, shop);
  await turnOnTwoFactor(page);

  expect([...problems]).toEqual([]);
  const covered = [...changedRoutes, ...FIXED, ...DEV_ONLY];
  // Only PayOnce's own repository has the scaffolder. A shop may add pages without touring them.
  if (!existsSync(join(projectRoot, "create"))) return;
  expect(covered.sort(), "each page under app needs a change here").toEqual(ROUTES.sort());
});
