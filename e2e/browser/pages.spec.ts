import { expect } from "@playwright/test";
import { test } from "./fixtures";
import {
  button,
  delayRequests,
  heading,
  payButton,
  reachCheckout,
  setCartItem,
  status,
} from "./shopper";

test("two quick additions by a new guest land in one cart", async ({ page }) => {
  await page.goto("/");
  await expect(page.getByText("Payments are simulated")).toBeVisible();
  const release = await delayRequests(page, "**/api/trpc/cart.setItem");
  await button(page, "Add to cart Field Guide").click();
  await button(page, "Add to cart Kiln Display").click();
  release();
  await expect(status(page)).toContainText("$98.00");
  await page.reload();
  await expect(status(page)).toContainText("$98.00");
});

test("the cart counts quick clicks, stops at the stock, and can be emptied", async ({ page }) => {
  await setCartItem(page, "numbered-print");
  await page.goto("/cart");
  await button(page, "More").dblclick();
  await expect(status(page)).toContainText("$135.00");
  await expect(button(page, "More")).toBeDisabled();
  await button(page, "Remove").click();
  await expect(heading(page, "Your cart is empty")).toBeVisible();
});

test("adding to the cart while offline fails visibly", async ({ page, context }) => {
  await page.goto("/");
  await expect(button(page, "Add to cart Field Guide")).toBeEnabled();
  await context.setOffline(true);
  await button(page, "Add to cart Field Guide").click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("couldn't reach the shop");
});

test("a receipt is found only by its customer", async ({ page, context, expectPaidOnce }) => {
  await reachCheckout(page);
  await payButton(page).click();
  await expectPaidOnce(page);
  await expect(page.getByRole("link", { name: "Cart", exact: true })).toBeVisible();
  await context.clearCookies();
  for (const url of [page.url(), "/orders/nonsense"]) {
    expect((await page.goto(url))?.status()).toBe(404);
    await expect(heading(page, "We can't find that page")).toBeVisible();
  }
});
