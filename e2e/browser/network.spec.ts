import { expect } from "@playwright/test";
import { keysOf, test } from "./fixtures";
import {
  button,
  CARDS,
  CART_URL,
  CONFIRMING,
  delayRequests,
  heading,
  PAY_URL,
  paidHeading,
  payButton,
  payWith,
  payWithoutReply,
  reachCheckout,
  setCartItem,
  status,
} from "./shopper";

const CANCEL = "Cancel and use another card";

test("a reply that stalls for ever is given up after 15 s and resent unchanged", async ({
  page,
  sent,
  expectPaidOnce,
}) => {
  await page.clock.install();
  await reachCheckout(page);
  await payWithoutReply(page);
  await expect(payButton(page)).toBeDisabled();
  await page.clock.fastForward(15_000);
  await expectPaidOnce(page);
  expect(sent).toEqual([sent[0], sent[0]]);
});

test("tokenizing that stalls ends with nothing charged", async ({ page, sent }) => {
  await page.clock.install();
  await reachCheckout(page);
  await delayRequests(page, "**/v1/confirmation_tokens");
  await Promise.all([page.waitForRequest("**/v1/confirmation_tokens"), payButton(page).click()]);
  await page.clock.fastForward(15_000);
  await expect(status(page)).toContainText("You have not been charged");
  await expect(payButton(page)).toBeEnabled();
  expect(sent).toEqual([]);
});

test("a reload while tokenizing says that nothing was charged", async ({
  page,
  sent,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  await page.route("**/v1/confirmation_tokens", () => {}, { times: 1 });
  await Promise.all([page.waitForRequest("**/v1/confirmation_tokens"), payButton(page).click()]);
  await page.reload();
  await expect(status(page)).toContainText(/hasn't started.*You have not been charged/);
  expect(sent).toEqual([]);
  await payWith(page, CARDS.good);
  await expectPaidOnce(page);
});

test("going offline as the success arrives keeps the news, and the receipt follows", async ({
  page,
  context,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  const route = await payWithoutReply(page);
  const response = await route.fetch();
  await context.setOffline(true);
  await route.fulfill({ response });
  await expect(paidHeading(page)).toBeVisible();
  await expect(page.getByText("Your receipt will be here when you're back")).toBeVisible();
  await context.setOffline(false);
  await expectPaidOnce(page);
});

test("so does a network that fails without the browser knowing", async ({
  page,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  const route = await payWithoutReply(page);
  const response = await route.fetch();
  await page.route("**", (it) => it.abort("internetdisconnected"));
  await Promise.all([page.waitForEvent("requestfailed"), route.fulfill({ response })]);
  await expect(status(page)).toContainText("Your payment went through");
  await page.unroute("**");
  await expectPaidOnce(page);
  await expect(heading(page, "Downloads")).toBeVisible();
});

test("offline before the click says so, and nothing is sent later unasked", async ({
  page,
  context,
  sent,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  await context.setOffline(true);
  await expect(status(page)).toContainText("You're offline");
  await payButton(page).click();
  await expect(status(page)).toContainText(/offline.*You have not been charged/);
  await context.setOffline(false);
  await payButton(page).click();
  await expectPaidOnce(page);
  expect(sent).toHaveLength(1);
});

test("a reply lost after the charge is fetched as soon as the network is back", async ({
  page,
  context,
  sent,
  stripe,
  expectPaidOnce,
}) => {
  await page.clock.install();
  await reachCheckout(page);
  // With time stopped, only the `online` event can cause the retry.
  await page.clock.pauseAt(Date.now() + 10 * 60_000);
  const route = await payWithoutReply(page);
  await context.setOffline(true);
  await route.abort("internetdisconnected");
  await expect(status(page)).toContainText(/You're offline.*We'll confirm your payment/);
  await expect(payButton(page)).toBeDisabled();
  expect(stripe.charged()).toEqual([1900]);
  await context.setOffline(false);
  await expect.poll(() => sent).toEqual([sent[0], sent[0]]);
  await page.clock.resume();
  await expectPaidOnce(page);
});

test("a checkout that cannot ask about a live payment says so, and waits", async ({ page }) => {
  await setCartItem(page);
  await page.route(CART_URL, (route) => route.abort());
  await page.goto("/checkout");
  await expect(status(page)).toContainText("We're trying to reach the shop");
  await expect(payButton(page)).toBeDisabled();
  await page.unroute(CART_URL);
  await expect(payButton(page)).toBeEnabled();
});

const FOREIGN_REPLIES = {
  "a proxy's HTML 502": { status: 502, contentType: "text/html", body: "<h1>Bad Gateway</h1>" },
  "a gateway's JSON 500": { status: 500, json: { error: { code: 500, message: "Upstream" } } },
  "a firewall's 403": { status: 403, json: { message: "Forbidden" } },
  "a captive portal's 200": { status: 200, json: { result: { login: "/portal" } } },
};

for (const [name, reply] of Object.entries(FOREIGN_REPLIES)) {
  test(`${name} after the charge keeps the key`, async ({ page, sent, expectPaidOnce }) => {
    await reachCheckout(page);
    const route = await payWithoutReply(page);
    const allowRetries = await delayRequests(page, PAY_URL);
    await route.fulfill(reply);
    await expect(status(page)).toContainText(CONFIRMING);
    await expect(payButton(page)).toBeDisabled();
    allowRetries();
    await expectPaidOnce(page);
    expect(sent).toEqual([sent[0], sent[0]]);
  });
}

test("Stripe charges and its reply is lost: the customer sees one success", async ({
  page,
  shop,
  sent,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  shop.simulator.addFault({ on: "confirm_intent", effect: "drop_reply" });
  await payButton(page).click();
  await expectPaidOnce(page);
  expect(keysOf(sent)).toHaveLength(1);
});

test("canceling a request that never arrived keeps it from charging later", async ({
  page,
  sent,
  stripe,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  await page.route(PAY_URL, (route) => route.abort());
  await payButton(page).click();
  await button(page, CANCEL).click();
  await expect(status(page)).toContainText("Your payment was canceled");
  await page.unroute(PAY_URL);

  const lateCopy = await page.request.post("/api/trpc/checkout.pay", { data: sent[0] });
  expect(lateCopy.ok()).toBe(false);
  // The head start's, which is never confirmed.
  expect(stripe.intents()).toEqual(["requires_payment_method"]);
  await payWith(page, CARDS.good);
  await expectPaidOnce(page);
});

test("canceling after the charge shows the receipt", async ({ page, expectPaidOnce }) => {
  await reachCheckout(page);
  const route = await payWithoutReply(page);
  await delayRequests(page, PAY_URL);
  await route.abort();
  await button(page, CANCEL).click();
  await expectPaidOnce(page);
});
