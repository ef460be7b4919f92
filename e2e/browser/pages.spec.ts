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

test.describe("the Content-Security-Policy", () => {
  test.use({ allowsViolations: true });

  test("is on pages only, with a fresh nonce, and stops an injected script", async ({ page }) => {
    const headersOf = async (path: string) => (await page.request.get(path)).headers();
    const [first, second] = [await headersOf("/cart"), await headersOf("/cart")];
    expect(first["content-security-policy"]).toMatch(/'nonce-.*frame-ancestors 'none'/);
    expect(first["content-security-policy"]).not.toBe(second["content-security-policy"]);
    expect(first["x-content-type-options"]).toBe("nosniff");
    expect(await headersOf("/api/health")).not.toHaveProperty("content-security-policy");

    await page.route("**/cart", async (route) => {
      const response = await route.fetch();
      const script = "<script>window.hasRun = true</script>";
      const body = (await response.text()).replace("</body>", `${script}</body>`);
      await route.fulfill({ response, body });
    });
    const violation = page.waitForEvent("console", (it) => /inline script/.test(it.text()));
    await page.goto("/cart");
    await violation;
    expect(await page.evaluate(() => "hasRun" in window)).toBe(false);
  });
});
