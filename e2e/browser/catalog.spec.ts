import { expect } from "@playwright/test";
import { hasPostgres } from "../support/database";
import { expectAccessible } from "./accessibility";
import { test } from "./fixtures";
import { button } from "./shopper";

test("a catalog of one page shows no paging, and has no second page", async ({ page }) => {
  await page.goto("/");
  await expect(button(page, "Add to cart").first()).toBeVisible();
  await expect(page.getByRole("navigation", { name: "Catalog pages" })).toHaveCount(0);
  for (const number of ["2", "0", "1.5", "two"]) {
    expect((await page.goto(`/?page=${number}`)).status(), number).toBe(404);
  }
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
