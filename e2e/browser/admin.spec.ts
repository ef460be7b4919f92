import { expect, type Route } from "@playwright/test";
import { orderNumber } from "@/lib/protocol";
import { addStaff, uniqueEmail } from "../support/accounts";
import { createCustomer } from "../support/customer";
import { hasPostgres } from "../support/database";
import type { Shop } from "../support/shop";
import { expectAccessible } from "./accessibility";
import { amount, authenticate, panel, refund, refundButton, test } from "./admin-staff";
import { button, delayRequests, heading } from "./shopper";

const REFUND_URL = "**/api/trpc/refunds.create";
const ORDER_URL = "**/api/trpc/admin.order*";

test.skip(!hasPostgres, "A staff login is added from a second process");

async function placeOrder(shop: Shop, purchase?: { productId?: string; card?: string }) {
  const customer = createCustomer(shop.url);
  const input = {
    ...(await customer.prepareCheckout(shop.simulator, purchase)),
    email: uniqueEmail(),
  };
  const pay = () => customer.mutate("checkout.pay", input);
  const { orderId } = (await pay()).data;
  const intentId = shop.simulator.intents().at(-1)?.id;
  return {
    pay,
    email: input.email,
    orderId,
    url: `${shop.url}/admin/orders/${orderId}`,
    /** The amounts that Stripe has been made to refund. */
    refunded: () =>
      shop.simulator
        .refunds()
        .filter((it) => it.payment_intent === intentId)
        .map((it) => it.amount),
  };
}

test.describe("staff", () => {
  test.beforeEach(({ page, shop, staffEmail }) => authenticate(page, shop, "sign-in", staffEmail));

  test("find an order, read its verdict, correct its email and export", async ({ page, shop }) => {
    const order = await placeOrder(shop);
    await Promise.all([order.pay(), order.pay()]);
    await page.goto("/admin");
    await expect(heading(page, "Net sales in USD")).toBeVisible();
    await expectAccessible(page);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name: "Export payments" }).click(),
    ]);
    expect((await (await download.createReadStream()).toArray()).join("")).toContain(order.email);

    await page.getByRole("searchbox").fill(` ${order.email.toUpperCase()}`);
    await button(page, "Search").click();
    await expect(heading(page, "Orders matching")).toBeVisible();
    await page.getByRole("link", { name: orderNumber(order.orderId) }).click();
    await expect(heading(page, "Charged once: $19.00")).toBeVisible();
    await expect(page.getByText("2 repeated requests moved no money")).toBeVisible();
    await expect(page.getByRole("region", { name: "Timeline" })).toContainText(/req_\w+/);

    await page.getByLabel("Customer's email").fill("right@example.com");
    await button(page, "Save").dblclick();
    await expect(page.getByText("right@example.com · guest")).toBeVisible();
  });

  test("work through the attention list", async ({ page, shop }) => {
    const { orderId } = await placeOrder(shop);
    await shop.sql`insert into alarms (kind, subject, message) values ('audit', ${orderId}, 'Odd')`;
    await page.goto("/admin/to-ship");
    await page.getByRole("link", { name: "Attention" }).click();
    await expect(button(page, "Mark dealt with")).toBeEnabled();
    await expectAccessible(page);
    await button(page, "Mark dealt with").click();
    await expect(page.getByText("Nothing needs attention")).toBeVisible();
  });

  test("a double click refunds and restocks once", async ({ page, shop }) => {
    const order = await placeOrder(shop, { productId: "numbered-print" });
    await page.goto(order.url);
    await expect(amount(page)).toHaveValue("45.00");
    await expect(page.getByLabel("Restock")).toBeChecked();
    await refundButton(page).dblclick();
    await button(page, "Confirm the refund").dblclick();
    await expect(panel(page)).toContainText("The refund was made");
    await expect(page.getByText("1 called off, 1 restocked")).toBeVisible();
    expect(order.refunded()).toEqual([4500]);
  });

  test("a reply lost offline is fetched again, also after a reload", async ({ page, shop }) => {
    const order = await placeOrder(shop);
    await page.goto(order.url);
    await amount(page).fill("5");
    const sent = new Promise<Route>((resolve) => page.route(REFUND_URL, resolve, { times: 1 }));
    await refund(page);
    const route = await sent;
    await route.fetch();
    await page.context().setOffline(true);
    await route.abort();
    await expect(panel(page)).toContainText("You're offline");
    await expect(refundButton(page)).toBeDisabled();
    await refundButton(page).click({ force: true });

    await page.route(REFUND_URL, (retry) => retry.abort());
    await page.context().setOffline(false);
    await page.reload();
    await expect(panel(page)).toContainText("We're confirming the refund");
    await page.unroute(REFUND_URL);
    await expect(panel(page)).toContainText("The refund was made");
    expect(order.refunded()).toEqual([500]);
  });

  test("an unknown refund is shown as reserved until Stripe answers", async ({ page, shop }) => {
    const order = await placeOrder(shop, { card: "4000000000007726" });
    const endOutage = shop.simulator.addFault({
      on: "create_refund",
      effect: "unavailable",
      times: Infinity,
    });
    await page.goto(order.url);
    await amount(page).fill("5");
    await refund(page);
    await expect(heading(page, "A refund of $5.00 is already on its way")).toBeVisible();
    await expect(panel(page)).toContainText("We're confirming the refund");
    await expect(refundButton(page)).toBeDisabled();
    endOutage();
    // The reconciler may have sent it so much earlier that it has already succeeded.
    await expect(panel(page)).toContainText(/Stripe has accepted the refund|The refund was made/);
    expect(order.refunded()).toEqual([500]);
  });

  test("the second of two staff is told that the order changed", async ({
    page,
    browser,
    shop,
  }) => {
    const order = await placeOrder(shop);
    const second = await browser.newPage();
    await authenticate(second, shop, "sign-in", await addStaff(shop));
    for (const it of [page, second]) {
      await it.goto(order.url);
      await amount(it).fill("5");
    }
    // Keeps the second page from learning of the first refund by itself.
    const release = await delayRequests(second, ORDER_URL);
    await refund(page);
    await expect(panel(page)).toContainText("The refund was made");
    await refund(second);
    await expect(panel(second)).toContainText("has changed to $5.00 since you looked");
    release();
    await expect(second.getByRole("region", { name: "Refunds" })).toContainText(
      "$5.00 to the card",
    );
    await expect(refundButton(second)).toBeHidden();
    expect(order.refunded()).toEqual([500]);

    await button(page, "Make another refund").click();
    await expect(amount(page)).toHaveValue("14.00");
    await button(second, "Make another refund").click();
    await amount(second).fill("1");
    await refund(second);
    await expect(panel(page)).toContainText("The refunded total has changed");
    await expect(refundButton(page)).toBeHidden();
    expect(order.refunded()).toEqual([500, 100]);
    await second.close();
  });

  test("an amount means the same however it is typed, or is refused", async ({ page, shop }) => {
    const order = await placeOrder(shop, { productId: "display-typeface" });
    await page.goto(order.url);
    await amount(page).fill("1,250");
    await refundButton(page).click();
    await expect(amount(page)).toHaveAccessibleDescription(/“1,250” could be 1250 or a decimal/);

    for (const [index, typed] of ["12.50", "12,50", " 12.5 "].entries()) {
      await amount(page).fill(typed);
      await refund(page);
      await expect(panel(page)).toContainText(`$${(12.5 * (index + 1)).toFixed(2)} refunded`);
      await button(page, "Make another refund").click();
    }
    expect(order.refunded()).toEqual([1250, 1250, 1250]);
  });
});

test("nobody but staff gets a page or an export", async ({ page, shop }) => {
  const { email, orderId } = await placeOrder(shop);
  const paths = [
    ...["", "/attention", "/to-ship", `/orders/${orderId}`, "/products", "/credit"],
    ...["/settings", "/settings/shipping", "/settings/tax", "/settings/codes"],
  ].map((it) => `/admin${it}`);
  async function expectRefusals(status: number, expectPage: (path: string) => Promise<void>) {
    for (const path of paths) {
      expect(await (await page.request.get(path, { maxRedirects: 0 })).text()).not.toContain(email);
      await page.goto(path);
      await expectPage(path);
    }
    for (const file of ["payments.csv", "refunds.csv", "movements.csv", "order-lines.csv"]) {
      expect((await page.request.get(`/api/admin/export/${file}`)).status()).toBe(status);
    }
  }

  await expectRefusals(401, (path) =>
    expect(page).toHaveURL(`/account/sign-in?next=${encodeURIComponent(path)}`),
  );
  await authenticate(page, shop, "sign-up", uniqueEmail());
  await expectRefusals(403, () => expect(heading(page, "The console is for staff")).toBeVisible());
  await expectAccessible(page);
});

test("production has no demo login", async ({ request, shop }) => {
  const reply = await request.post("/api/demo/staff", { headers: { origin: shop.url } });
  expect([reply.status(), reply.headers()["set-cookie"]]).toEqual([404, undefined]);
});
