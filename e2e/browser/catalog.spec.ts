import { expect } from "@playwright/test";
import { createCustomer } from "../support/customer";
import { hasPostgres } from "../support/database";
import { expectAccessible } from "./accessibility";
import { headerLink } from "./account-holder";
import { test } from "./fixtures";
import { button, CART_URL, setCartItem } from "./shopper";

test("a catalog of one page shows no paging, and has no second page", async ({ page }) => {
  await page.goto("/");
  await expect(button(page, "Add to cart").first()).toBeVisible();
  await expect(page.getByRole("navigation", { name: "Catalog pages" })).toHaveCount(0);
  for (const number of ["2", "0", "1.5", "two"]) {
    expect((await page.goto(`/?page=${number}`)).status(), number).toBe(404);
  }
});

test("a stale page adds one to what the cart holds, through a double click and a lost reply", async ({
  page,
}) => {
  await page.goto("/");
  await setCartItem(page, "field-guide", 4);
  await button(page, "Add to cart Field Guide").dblclick();
  await expect(headerLink(page, "Cart")).toHaveText("Cart5 items");

  // The request arrives, and the page hears nothing more until the next click.
  await page.route(
    "**/cart.setItem",
    async (route) => {
      await route.fetch();
      await page.route(CART_URL, (read) => read.abort(), { times: 1 });
      await route.abort();
    },
    { times: 1 },
  );
  await button(page, "Add to cart Stoneware Mug").click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText(
    "We couldn't reach the shop",
  );
  await button(page, "Add to cart Stoneware Mug").click();
  await expect(headerLink(page, "Cart")).toHaveText("Cart6 items");
});

test("a stale page does not add what has sold out", async ({ page, shop }) => {
  await page.goto("/");
  const rival = createCustomer(shop.url);
  const purchase = { productId: "numbered-print", quantity: 3, card: "4000000000003220" };
  const input = await rival.prepareCheckout(shop.simulator, purchase);
  expect((await rival.mutate("checkout.pay", input)).data.status).toBe("requires_action");
  await page.getByRole("button", { name: /Add to cart.*Print/ }).click();
  await expect(button(page, "Sold out")).toBeDisabled();
  await expect(headerLink(page, "Cart")).toHaveText("Cart");
  await rival.mutate("payments.abandon", { idempotencyKey: input.idempotencyKey });
});

test.describe("a long catalog", () => {
  test.skip(!hasPostgres, "It adds products behind the server's back");
  test.beforeEach(async ({ shop: { sql } }) => {
    await sql`insert into products (id, name, price, position)
      select 'extra-' || n, 'Extra ' || n, 100, 100 + n from generate_series(1, 50) as n`;
  });
  test.afterEach(async ({ shop: { sql } }) => {
    await sql`delete from cart_items where product_id like 'extra-%'`;
    await sql`delete from products where id like 'extra-%'`;
  });

  test("is read page by page, and the cart follows", async ({ page }) => {
    const pages = page.getByRole("navigation", { name: "Catalog pages" });
    await page.goto("/");
    await expect(page.getByRole("main").getByRole("listitem")).toHaveCount(48);
    await expect(pages.getByRole("link")).toHaveText(["Next"]);

    await pages.getByRole("link", { name: "Next" }).click();
    await expect(pages).toContainText("Page 2");
    await expect(page.getByRole("heading", { level: 1 })).toBeInViewport();
    await expect(pages.getByRole("link")).toHaveText(["Previous"]);
    await expectAccessible(page);
    await button(page, "Add to cart Extra 50").click();
    await expect(page.getByRole("main").getByRole("status")).toContainText("$1.00");

    await pages.getByRole("link", { name: "Previous" }).click();
    await expect(page).toHaveURL("/");
    await expect(pages).toContainText("Page 1");
    await expect(page.getByRole("main").getByRole("status")).toContainText("$1.00");
  });
});
