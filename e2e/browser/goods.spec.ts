import { randomUUID } from "node:crypto";
import { expect, type Page } from "@playwright/test";
import { orderNumber } from "@/lib/protocol";
import { hasPostgres } from "../support/database";
import { MUG, orderGoods } from "../support/goods";
import { expectAccessible } from "./accessibility";
import { amount, authenticate, panel, refund, test } from "./admin-staff";
import {
  button,
  CARDS,
  challenge,
  heading,
  payWith,
  reachCheckout,
  receiptHeading,
  status,
} from "./shopper";

const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const main = (page: Page) => page.getByRole("main");

/** As when the customer comes back to the tab, which saves waiting for its next poll. */
const refocus = (page: Page) =>
  page.evaluate(() => window.dispatchEvent(new Event("visibilitychange")));

test("a challenge that was left is named on the receipt and the list, which follow it to its end", async ({
  page,
  context,
  stripe,
}) => {
  await reachCheckout(page, CARDS.declined);
  await payWith(page, CARDS.declined);
  await expect(status(page)).toContainText("declined");
  await payWith(page, CARDS.challenged);
  await expect(challenge(page)).toBeVisible();
  await page.close();

  const [list, receipt] = [await context.newPage(), await context.newPage()];
  await list.goto("/orders");
  const rows = main(list).getByRole("listitem");
  await expect(rows).toHaveText([/Your bank needs you to confirm/]);
  await receipt.goto(String(await rows.getByRole("link").getAttribute("href")));
  await expect(heading(receipt, "Your bank needs you to confirm")).toBeVisible();
  await receipt.getByRole("link", { name: "Confirm with your bank" }).click();
  await challenge(receipt).getByRole("button", { name: "Cancel and use another card" }).click();
  await expect(rows).toHaveText([/Not charged/]);

  await payWith(receipt, CARDS.good);
  await expect(receiptHeading(receipt)).toBeVisible();
  await list.reload();
  await expect(rows).toHaveText([/Paid/]);
  expect(stripe.charged()).toEqual([1900]);
});

test.describe("staff", () => {
  test.skip(!hasPostgres, "A staff login is added from a second process");
  test.beforeEach(({ page, shop, staffEmail }) => authenticate(page, shop, "sign-in", staffEmail));

  test("refund some units, ship the rest in parts, and undo a wrong click", async ({
    page,
    browser,
    shop,
  }) => {
    const order = await orderGoods(shop, { [MUG]: 4 });
    const customer = await browser.newPage({
      extraHTTPHeaders: { cookie: order.customer.cookie() },
    });
    await customer.goto(`${shop.url}/orders`);
    const list = await page.context().newPage();
    await list.goto("/admin/to-ship");
    const row = list.getByRole("listitem").filter({ hasText: orderNumber(order.orderId) });

    await page.goto(`/admin/orders/${order.orderId}`);
    await expect(amount(page)).toBeEnabled();
    await page.getByLabel("Units of Stoneware Mug").selectOption("2");
    await expect(amount(page)).toHaveValue("56.00");
    await amount(page).press("Enter");
    await page.keyboard.press("Enter");
    await expect(heading(page, "Refund $56.00 the way it was paid?")).toBeFocused();
    await expectAccessible(page);
    expect(order.refundsAtStripe()).toEqual([]);
    await button(page, "Confirm the refund").click();
    await expect(panel(page)).toContainText("The refund was made");

    await row.getByRole("button", { name: "Mark shipped" }).click();
    await expect(row).toContainText("now owed 2 × Stoneware Mug, not 4");
    await expect(row.getByText("2 × Stoneware Mug", { exact: true })).toBeVisible();
    await row.getByRole("button", { name: "Mark shipped" }).click();
    list.once("dialog", (dialog) => dialog.accept());
    await row.getByRole("button", { name: "Undo" }).click();
    await expect(row.getByRole("button", { name: "Mark shipped" })).toBeVisible();

    await page.reload();
    await expect(button(page, "Mark shipped")).toBeEnabled();
    await page.getByLabel("Stoneware Mug in this parcel").selectOption("1");
    await page.getByLabel("Carrier").fill("Post");
    await page.getByLabel("Tracking link").fill("post");
    await button(page, "Mark shipped").click();
    await expect(page.getByLabel("Tracking link")).toHaveAccessibleDescription(/starts with https/);
    await page.getByLabel("Tracking link").fill("https://post.example/1");
    await button(page, "Mark shipped").dblclick();
    await expect(region(page, "Contents")).toContainText("1 shipped, 2 called off");
    await expectAccessible(page);

    await refocus(customer);
    await customer.getByRole("link", { name: "Partly shipped" }).click();
    await expect(heading(customer, "Part of your order has shipped")).toBeVisible();
    await expect(customer.getByRole("link", { name: "Track" })).toHaveAttribute(
      "href",
      "https://post.example/1",
    );
    await expect(region(customer, "Refunds")).toContainText("2 × Stoneware Mug");
    await customer.close();
  });

  test("see a pending refund succeed and then fail, as its customer does", async ({
    page,
    browser,
    shop,
  }) => {
    const order = await orderGoods(shop, { "field-guide": 1 }, { card: "4000000000007726" });
    const customer = await browser.newPage({
      extraHTTPHeaders: { cookie: order.customer.cookie() },
    });
    await customer.goto(`${shop.url}/orders/${order.orderId}`);
    await page.goto(`/admin/orders/${order.orderId}`);
    await amount(page).fill("5");
    await refund(page);
    await expect(panel(page)).toContainText("The refund was made");
    shop.simulator.settleRefund(order.refundsAtStripe()[0].id, "failed");
    await expect(panel(page)).toContainText("The refund failed");
    await expect(main(page)).not.toContainText(/The refund was made|_card/);
    await refocus(customer);
    await expect(region(customer, "Refunds")).toContainText("$5.00 to your card did not arrive");
    await customer.close();
  });

  test("cancel a free order", async ({ page, shop }) => {
    const discountCode = randomUUID().slice(0, 8).toUpperCase();
    await shop.sql`insert into discount_codes (code, rate) values (${discountCode}, 100000)`;
    const order = await orderGoods(shop, { "field-guide": 1 }, { discountCode });
    await page.goto(`/admin/orders/${order.orderId}`);
    await button(page, "Cancel this order").click();
    await button(page, "Confirm the cancellation").click();
    await expect(heading(page, "Canceled")).toBeVisible();
    expect((await order.read()).status).toBe("canceled");
  });

  test("see that a disputed order's money is gone, for any period", async ({ page, shop }) => {
    const order = await orderGoods(shop, { "field-guide": 1 });
    const { id } = shop.simulator.openDispute(order.intentId);
    shop.simulator.closeDispute(id, "lost");
    await page.goto(`/admin/orders/${order.orderId}`);
    await expect(heading(page, "The bank has taken back $19.00")).toBeVisible();
    await page.getByRole("link", { name: "Overview" }).click();
    await expect(page.getByRole("link", { name: orderNumber(order.orderId) })).toContainText(
      "Charged back",
    );
    const sales = region(page, "Net sales in USD");
    await expect(sales).toContainText("Charged back$19.00");

    await page.getByLabel("From").fill("2020-01-01");
    await page.getByLabel("To", { exact: true }).fill("2020-12-31");
    await button(page, "Show").click();
    await expect(sales).toContainText("Charged back$0.00");
    await expect(page.getByRole("link", { name: "Export refunds" })).toHaveAttribute(
      "href",
      /from=2020-01-01&to=2020-12-31/,
    );
    await page.getByRole("link", { name: "All time" }).click();
    await expect(sales).toContainText("Charged back$19.00");
    await page.getByRole("link", { name: "Who holds credit" }).click();
    await expect(heading(page, "Store credit")).toBeVisible();
    await expectAccessible(page);
  });
});
