import { expect } from "@playwright/test";
import { test } from "./fixtures";
import {
  CARDS,
  CART_URL,
  delayRequests,
  heading,
  paidHeading,
  payButton,
  payWith,
  reachCheckout,
} from "./shopper";

test("Back after paying offers no second payment", async ({ page, expectPaidOnce }) => {
  await reachCheckout(page);
  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByRole("link", { name: "Check out" }).click();
  await payWith(page, CARDS.good);
  await expectPaidOnce(page);
  await page.goBack();
  await expect(heading(page, "Your cart is empty")).toBeVisible();
  await page.goBack();
  await expect(paidHeading(page)).toBeVisible();
  await expect(payButton(page)).toHaveCount(0);
});

for (const cache of ["router's", "back/forward"]) {
  test(`a checkout from the ${cache} cache asks the server before it offers to pay`, async ({
    page,
    context,
    expectPaidOnce,
  }) => {
    await reachCheckout(page);
    if (cache === "router's") {
      await page.getByRole("link", { name: "Orders" }).click();
      await expect(heading(page, "No orders yet")).toBeVisible();
    }
    const other = await context.newPage();
    await reachCheckout(other);
    await payButton(other).click();
    await expectPaidOnce(other);

    const answer = await delayRequests(page, CART_URL);
    if (cache === "router's") await page.goBack();
    // Playwright turns the back/forward cache off. This event is all that a restored page gets.
    else
      await page.evaluate(() =>
        dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true })),
      );
    await expect(payButton(page)).toBeDisabled();
    answer();
    await expect(paidHeading(page)).toBeVisible();
  });
}
