import { expect } from "@playwright/test";
import { hasPostgres } from "../support/database";
import { authenticate, test } from "./admin-staff";
import {
  button,
  CARDS,
  challenge,
  payButton,
  payWith,
  receiptHeading,
  setCartItem,
  status,
} from "./shopper";

test("staff see a hold, a customer buys past it after 5 minutes, and the holder is told why", async ({
  page: holder,
  browser,
  shop,
  staffEmail,
  stripe,
}) => {
  test.skip(!hasPostgres, "It ages the hold by SQL");
  await shop.sql`insert into products (id, name, price, stock, units_stocked, position)
    values ('last-one', 'Last one', 700, 1, 1, -1)`;
  await setCartItem(holder, "last-one");
  await holder.goto("/checkout");
  await expect(payButton(holder)).toBeEnabled();
  await payWith(holder, CARDS.challenged);
  await expect(challenge(holder)).toBeVisible();

  const buyer = await browser.newPage();
  await authenticate(buyer, shop, "sign-in", staffEmail);
  await buyer.goto("/admin/attention");
  const holds = buyer.getByRole("region", { name: "Holding stock or a code" });
  await expect(holds.getByRole("link", { name: "$7.00" })).toBeVisible();
  await buyer.context().clearCookies();

  await buyer.goto("/");
  await expect(button(buyer, "Sold out Last one")).toBeVisible();
  await shop.sql`update payments set created_at = now() - interval '6 minutes'
    where order_id in (select order_id from order_lines where product_id = 'last-one')`;
  await buyer.reload();
  await button(buyer, "Add to cart Last one").click();
  await expect(button(buyer, "In your cart Last one")).toBeVisible();
  await buyer.goto("/checkout");
  await expect(payButton(buyer)).toBeEnabled();
  await payWith(buyer, CARDS.good);
  await expect(receiptHeading(buyer)).toBeVisible();
  await buyer.close();
  expect([stripe.intents(), stripe.charged()]).toEqual([["canceled", "succeeded"], [700]]);

  await button(holder, "Pass the check").click();
  await expect(status(holder)).toContainText("another customer wanted");
  await shop.sql`update products set is_archived = true where id = 'last-one'`;
});
