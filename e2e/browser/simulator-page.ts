import { expect, type Page, test } from "@playwright/test";
import { expectAccessible } from "./accessibility";
import { button, payButton, receiptHeading, status } from "./shopper";

const LOSE_STRIPE = "Lose the reply from Stripe";
const LOSE_BROWSER = "Lose the reply to the browser";

const toggle = (lab: Page, name: string) => lab.getByRole("switch", { name, exact: true });
const note = (shop: Page) => shop.getByRole("note").getByRole("listitem");
const counts = (lab: Page) => lab.getByRole("region", { name: "Live view" }).locator("dl").first();
const traffic = (lab: Page, hasText: RegExp) =>
  lab.getByRole("list", { name: "Traffic" }).getByRole("listitem").filter({ hasText });

async function flip(lab: Page, ...names: string[]) {
  for (const name of names) await act(lab, () => toggle(lab, name).click());
}

async function act(lab: Page, click: () => Promise<void>) {
  const answered = lab.waitForResponse((reply) => reply.request().method() === "POST");
  await click();
  await answered;
}

/** Each payment has its own quantity, so that a charge can be told by its amount. */
export async function openCheckout(shop: Page, quantity: number) {
  const body = JSON.stringify({ productId: "field-guide", quantity });
  const init = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  // From the page: only the browser knows this host name.
  await shop.evaluate((init) => fetch("/api/trpc/cart.setItem", init).then(() => {}), init);
  await shop.goto(new URL("/checkout", shop.url()).href);
}

async function pay(shop: Page) {
  await shop.getByLabel("Email").fill("tester@example.com");
  await button(shop, "Succeeds").click();
  await payButton(shop).click();
}

/** Tries every control on a dev server. Resolves to the amounts that should have been charged. */
export async function trySimulatorPage(shop: Page, serverUrl: string): Promise<number[]> {
  const lab = await shop.context().newPage();
  lab.setDefaultTimeout(90_000);
  await lab.setViewportSize({ width: 320, height: 700 });
  const clear = () => act(lab, () => button(lab, "Clear the view").click());

  await test.step("lost replies and webhooks, set from the checkout's link", async () => {
    await openCheckout(shop, 2);
    await shop.getByRole("link", { name: "Open the simulator" }).click();
    await flip(shop, LOSE_STRIPE, LOSE_BROWSER, "Drop webhooks");
    await lab.goto(shop.url());
    await expect(toggle(lab, LOSE_STRIPE)).toBeEnabled();
    await clear();
    await shop.goBack();
    await expect(note(shop)).toHaveText([LOSE_STRIPE, LOSE_BROWSER, "Drop webhooks"]);
    await expectAccessible(shop);

    await pay(shop);
    await expect(receiptHeading(shop)).toBeVisible();
    await expect(counts(lab)).toHaveText(/Requests2Replays1.*Charges1/);
    for (const row of [
      /checkout.pay.*Reply lost/,
      /checkout.pay.*Replayed/,
      /confirm_intent.*Reply lost/,
      /payment_intent.succeeded.*Dropped/,
    ]) {
      await expect(traffic(lab, row)).toHaveCount(1);
    }
    await expect(traffic(lab, /Webhook.*200/)).toHaveCount(0);
    await expect(shop.getByLabel("Shop mode")).toContainText("3 on");
    await expectAccessible(lab);
    await flip(lab, LOSE_STRIPE, LOSE_BROWSER, "Drop webhooks");
  });

  await test.step("a 500 that hides a charge, set in another tab", async () => {
    await openCheckout(shop, 3);
    await clear();
    await flip(lab, "Stripe answers 500");
    await expect(note(shop)).toHaveText(["Stripe answers 500"]);
    await pay(shop);
    await expect(receiptHeading(shop)).toBeVisible();
    await expect(traffic(lab, /confirm_intent.*500$/)).toHaveCount(1);
    await expect(counts(lab)).toHaveText(/Charges1/);
  });

  await test.step("a 500 with no charge, and then a slow payment", async () => {
    await openCheckout(shop, 4);
    await clear();
    await flip(lab, "500 with no charge");
    await expect(toggle(lab, "Stripe answers 500")).not.toBeChecked();
    await pay(shop);
    await expect(status(shop)).toContainText("You have not been charged");
    await expect(traffic(lab, /cancel_intent.*200/)).not.toHaveCount(0);
    await expect(counts(lab)).toHaveText(/Charges0/);

    await flip(lab, "500 with no charge", "Slow");
    const startedAt = Date.now();
    await pay(shop);
    await expect(receiptHeading(shop)).toBeVisible();
    expect(Date.now() - startedAt, "two calls of 2 s, one after the other").toBeGreaterThan(4_000);
    await flip(lab, "Slow");
  });

  await test.step("a debit that is held, and then let go", async () => {
    const held = lab.getByRole("heading", { name: "Debits still processing" });
    await openCheckout(shop, 5);
    await clear();
    await flip(lab, "Debits stay processing");
    await shop.getByRole("radio", { name: "ACH Direct Debit" }).check();
    await expect(shop.getByLabel("Routing number")).toBeVisible();
    await pay(shop);
    await shop.waitForURL("**/orders/*");
    await expect(shop.getByText(/business days to arrive/).first()).toBeVisible();
    await expect(held).toBeVisible();
    await expect(counts(lab)).toHaveText(/Charges0/);
    await flip(lab, "Debits stay processing");
    await expect(counts(lab)).toHaveText(/Charges1/);
    await expect(held).toBeHidden();
  });

  await test.step("50 sends at once", async () => {
    await clear();
    await button(lab, "Send the payment 50 times").click();
    await expect(status(lab)).toContainText("50 requests, 1 charge");
    const text = await status(lab).textContent();
    const tally = (kind: string) =>
      Number(text.match(`${kind}(\\d+?)(?=200,|409,|Product)`)?.[1] ?? 0);
    // On a busy machine a duplicate can outwait the server's 5 s, and is told to retry.
    const replays = tally("200, replayed");
    expect([tally("200, answered"), replays + tally("409, no outcome yet")]).toEqual([1, 49]);
    await expect(counts(lab)).toHaveText(new RegExp(`Requests50Replays${replays}S.*Charges1$`));
    await expectAccessible(lab);
    expect(await lab.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  });

  await test.step("another site, or a bad command, moves no switch", async () => {
    const url = `${serverUrl}/api/simulator/lab`;
    const send = async (command: object, headers = {}) => {
      const init = { method: "POST", headers: { "content-type": "application/json", ...headers } };
      return (await fetch(url, { ...init, body: JSON.stringify(command) })).status;
    };
    const slow = { do: "switch", name: "slow", isOn: true };
    expect(await send(slow, { origin: "http://localhost:1" })).toBe(403);
    expect(await send(slow, { "content-type": "text/plain" })).toBe(415);
    expect(await send({ ...slow, name: "fast" })).toBe(400);
    expect(await send({ do: "burst", card: "4111" })).toBe(412);
    expect((await (await fetch(url)).json()).switchedOn).toEqual([]);
  });

  await lab.close();
  return [3800, 5700, 7600, 9500, 1900];
}
