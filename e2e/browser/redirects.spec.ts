import { expect, type Page } from "@playwright/test";
import { hasPostgres } from "../support/database";
import { expectAccessible } from "./accessibility";
import { ADDRESS, fillAddress, reachShippedCheckout } from "./delivery";
import {
  approve,
  bankHeading,
  chooseMethod,
  crashServer,
  IDEAL,
  lastIntentId,
  leaveForBank,
  main,
  ordersOf,
  reachCheckoutWith,
  SEPA,
  test,
} from "./euro-shop";
import {
  button,
  fillCard,
  heading,
  paidHeading,
  payButton,
  payWithoutReply,
  receiptHeading,
  returnToTab,
  status,
} from "./shopper";

test.skip(!hasPostgres, "A staff login is added from a second process");

const WAITING = "Your payment is waiting for iDEAL";

async function expectOneOrder(page: Page) {
  await expect(main(page)).toContainText("with iDEAL");
  expect(await ordersOf(page)).toMatchObject([{ status: "paid", method: "ideal" }]);
}

test("a double click leaves once, and the client secret stays out of the shop's addresses and logs", async ({
  page,
  shop,
  expectPaidOnce,
}) => {
  await reachCheckoutWith(page, IDEAL);
  await expectAccessible(page);
  await payButton(page).dblclick();
  await expect(bankHeading(page)).toBeVisible();
  const seen: string[] = [];
  page.on("request", (it) => seen.push(`${it.url()} ${it.headers().referer}`));
  await approve(page);
  await expectPaidOnce(page);
  await expectOneOrder(page);

  const secret = shop.simulator.intents().at(-1)?.client_secret ?? "";
  expect(seen.filter((it) => it.includes(secret))).toEqual([
    expect.stringContaining("/api/payments/return/"),
  ]);
  for (const server of shop.servers) expect(String(server.logs())).not.toContain(secret);

  await page.goto(shop.simulator.returnUrlOf(lastIntentId(shop), "failed"));
  await expectPaidOnce(page);
  await expectOneOrder(page);
});

test("a second tab that pays by debit joins the redirect, stays, and says so", async ({
  page,
  context,
  expectPaidOnce,
}) => {
  await reachCheckoutWith(page, IDEAL);
  const other = await context.newPage();
  await reachCheckoutWith(other, SEPA);
  await payButton(page).click();
  await expect(bankHeading(page)).toBeVisible();
  await payButton(other).click();
  await expect(status(other)).toContainText(WAITING);
  await expect(status(other)).toContainText("nothing was paid by SEPA Direct Debit here");
  await approve(page);
  await expectPaidOnce(page);
  await returnToTab(other);
  await expectPaidOnce(other);
  await expectOneOrder(other);
});

test("after a lost reply the page still leaves, and a crash before the return loses nothing", async ({
  page,
  shop,
  expectPaidOnce,
}) => {
  await reachCheckoutWith(page, IDEAL);
  await (await payWithoutReply(page)).abort();
  await expect(bankHeading(page)).toBeVisible();
  await crashServer(shop);
  await approve(page);
  await expectPaidOnce(page);
  await expectOneOrder(page);
});

test("Back and a reload wait for the bank and do not leave again, until Continue", async ({
  page,
  expectPaidOnce,
}) => {
  await leaveForBank(page);
  await page.goBack();
  await expect(status(page)).toContainText(WAITING);
  await page.reload();
  await expect(status(page)).toContainText(WAITING);
  await expect(payButton(page)).toBeDisabled();
  await expectAccessible(page);
  await button(page, "Continue to iDEAL").click();
  await approve(page);
  await expectPaidOnce(page);
});

test("a cancel is warned about, never says “not charged”, and lets a card pay", async ({
  page,
  stripe,
  expectPaidOnce,
}) => {
  await leaveForBank(page);
  await page.goBack();
  await expect(main(page)).toContainText("the money may leave your account");
  await button(page, "Cancel and pay another way").click();
  await expect(status(page)).toContainText("come back within 7 working days");
  await expect(status(page)).not.toContainText("not been charged");
  expect(stripe.intents()).toEqual(["canceled"]);
  await page.getByRole("radio", { name: "Card" }).check();
  await fillCard(page);
  await payButton(page).click();
  await expectPaidOnce(page);
});

test("a return before Stripe knows waits, and a browser with no cookie sees only the outcome", async ({
  page,
  browser,
  shop,
  expectPaidOnce,
}) => {
  await leaveForBank(page);
  const returnUrl = shop.simulator.returnUrlOf(lastIntentId(shop), "succeeded");
  const stranger = await browser.newPage();
  for (const tab of [page, stranger]) {
    await tab.goto(returnUrl);
    await expect(heading(tab, "We're waiting to hear from iDEAL")).toBeVisible();
    expect(new URL(tab.url()).search).toBe("");
  }
  await expect(main(page).getByRole("link")).toHaveAttribute("href", "/checkout");
  await expectAccessible(page);

  shop.simulator.answerBank(lastIntentId(shop), "approve");
  await expectPaidOnce(page);
  await expect(paidHeading(stranger)).toBeVisible();
  await expect(main(stranger)).toContainText("Your receipt comes by email");
  const html = await (await stranger.request.get(stranger.url())).text();
  const orderId = page.url().split("/").at(-1) ?? "";
  for (const secret of [orderId, "buyer@example.com", "Field Guide"])
    expect(html).not.toContain(secret);
  expect(html).toMatch(/name="robots" content="noindex/);
  expect(html).toContain('name="referrer" content="no-referrer"');

  const forged = await stranger.goto(`${stranger.url()}0`);
  expect(forged?.status()).toBe(404);
  await expect(heading(stranger, "We don't recognize this link")).toBeVisible();
  await expectAccessible(stranger);
  await stranger.close();
});

test("a customer who approves and never returns finds the order paid", async ({ page, stripe }) => {
  await leaveForBank(page);
  await button(page, "Approve and walk away").click();
  await expect.poll(() => ordersOf(page), { timeout: 90_000 }).toMatchObject([{ status: "paid" }]);
  expect(stripe.charged()).toEqual([1900]);
});

test("a refusal keeps the cart and the address, also in a new tab, and then a card pays", async ({
  page,
  context,
  shop,
  stripe,
}) => {
  await reachShippedCheckout(page);
  await page.getByLabel("Email").fill("buyer@example.com");
  await fillAddress(page);
  await chooseMethod(page, IDEAL);
  await expect(payButton(page)).toBeEnabled();
  await payButton(page).click();
  await button(page, "Refuse").click();
  await expect(status(page)).toContainText("The payment was not approved");
  await expect(page.getByLabel("Street address")).toHaveValue(ADDRESS["Street address"]);

  const tab = await context.newPage();
  await tab.goto(shop.simulator.returnUrlOf(lastIntentId(shop)));
  await expect(main(tab)).toContainText("The payment was not approved");
  await tab.getByRole("link", { name: "Go back and try again" }).click();
  await expect(tab.getByLabel("Street address")).toHaveValue(ADDRESS["Street address"]);
  await fillCard(tab);
  await expect(payButton(tab)).toBeEnabled();
  await payButton(tab).click();
  await expect(receiptHeading(tab)).toBeVisible();
  expect(stripe.charged()).toHaveLength(1);
});

test("a page out of the back/forward cache has forgotten its click", async ({ page, stripe }) => {
  await reachCheckoutWith(page, IDEAL);
  await payWithoutReply(page);
  // Playwright turns that cache off. These events are all that a page learns of it.
  await page.evaluate(() => {
    for (const name of ["pagehide", "pageshow"])
      dispatchEvent(new PageTransitionEvent(name, { persisted: true }));
  });
  await expect(status(page)).toContainText(WAITING);
  expect(stripe.intents()).toEqual(["requires_action"]);
});
