import { expect, type Page } from "@playwright/test";
import type { Shop } from "../support/shop";
import { expectAccessible } from "./accessibility";
import { authenticate, test } from "./admin-staff";
import {
  button,
  CARDS,
  CONFIRMING,
  fillForm,
  payButton,
  payWithoutReply,
  receiptHeading,
  returnToTab,
  setCartItem,
  status,
} from "./shopper";

// A shop of its own, since these tests wipe its orders.
test.use({ shopSettings: { MAIL_FROM: "restored@example.com" } });

/** Pays for a print, and before the reply arrives, loses the payment and sells out. */
async function payAndLoseIt(page: Page, { sql }: Shop) {
  await sql`update products set stock = 1 where id = 'numbered-print'`;
  await setCartItem(page, "numbered-print");
  await page.goto("/checkout");
  await expect(payButton(page)).toBeEnabled();
  await fillForm(page, CARDS.good);
  const request = await payWithoutReply(page);
  await sql`truncate idempotency_keys, payment_keys, payments, orders, alarms cascade`;
  await request.abort();
  await expect(status(page)).toContainText(CONFIRMING);
  await expect(payButton(page)).toBeDisabled();
}

test("a customer whose paid order was lost and sold out waits until staff refund or accept it", async ({
  page,
  browser,
  shop,
  staffEmail,
  stripe,
}) => {
  const staff = await browser.newPage({ baseURL: shop.url, viewport: { width: 320, height: 700 } });
  staff.on("dialog", (dialog) => dialog.accept());
  await authenticate(staff, shop, "sign-in", staffEmail);
  async function openCharge() {
    const listed = staff.getByRole("region", { name: "Charges to accept or refund" });
    // The charge before is rebuilt too, and is listed until the shop has read its refund.
    const orderId = shop.simulator.charges().at(-1)?.metadata.order_id;
    await expect(async () => {
      await staff.goto("/admin/attention");
      await expect(listed.locator(`a[href$="${orderId}"]`)).toBeVisible({ timeout: 100 });
      await expect(listed.getByRole("listitem")).toHaveCount(1, { timeout: 100 });
    }).toPass();
    await expect(listed).toContainText(/\$45.00 for 1 × Arches.*buyer@example.com/);
    await listed.getByRole("link").click();
    await expect(staff.getByText("Charged, and waiting for your decision")).toBeVisible();
  }

  await payAndLoseIt(page, shop);
  await openCharge();
  await expectAccessible(staff);
  await button(staff, "Refund and cancel").click();
  await button(staff, "Confirm the cancellation").click();
  await expect(staff.getByText("Charged once, and returned in full")).toBeVisible();
  await returnToTab(page);
  await expect(status(page)).toContainText("returned the payment to you in full");
  expect(shop.simulator.refunds().map((it) => it.amount)).toEqual([4500]);

  await payAndLoseIt(page, shop);
  await openCharge();
  await staff.setViewportSize({ width: 390, height: 664 });
  await staff.getByRole("link", { name: "Go to the actions" }).click();
  await expect(button(staff, "Accept as a paid order")).toBeInViewport();
  await button(staff, "Accept as a paid order").click();
  await expect(staff.getByText("Charged once: $45.00")).toBeVisible();
  await returnToTab(page);
  await expect(receiptHeading(page)).toBeVisible();
  expect(stripe.charged()).toEqual([4500, 4500]);
  await staff.close();
});
