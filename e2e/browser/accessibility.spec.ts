import { expect, type Locator, type Page } from "@playwright/test";
import { hasPostgres } from "../support/database";
import { expectAccessible } from "./accessibility";
import { giveCredit, signUp, submitCredentials } from "./account-holder";
import { ADDRESS, expectPayable } from "./delivery";
import { test } from "./fixtures";
import {
  button,
  CARDS,
  challenge,
  delayRequests,
  heading,
  payButton,
  payWith,
  receiptHeading,
  setCartItem,
  status,
} from "./shopper";

const MAX_TAB_STOPS = 40;

async function tabTo(page: Page, target: Locator) {
  await expect(target).toBeEnabled();
  for (let stops = 0; stops < MAX_TAB_STOPS; stops++) {
    if (await target.evaluate((it) => it === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  throw new Error(`Tab never reached ${target}`);
}

test("a shipped purchase can be made by keyboard alone", async ({ page, stripe }) => {
  async function activate(target: Locator) {
    await tabTo(page, target);
    await page.keyboard.press("Enter");
  }
  async function type(fields: Record<string, string>) {
    for (const [label, text] of Object.entries(fields)) {
      await tabTo(page, page.getByLabel(label));
      await page.keyboard.type(text);
    }
  }
  await page.goto("/");
  await activate(button(page, "Add to cart Stoneware Mug"));
  await activate(page.getByRole("link", { name: "Check out" }));
  await type({ Email: "buyer@example.com", Country: "United States", ...ADDRESS });
  await expectPayable(page, "Pay $37.02");
  await tabTo(page, page.getByLabel("Standard"));
  await page.keyboard.press("ArrowDown");
  await type({ "Card number": CARDS.challenged, "Expiry date": "12/49", "Security code": "123" });
  await activate(payButton(page));
  await expect(challenge(page)).toBeVisible();
  await activate(button(page, "Pass the check"));
  await expect(receiptHeading(page)).toBeVisible();
  expect(stripe.charged()).toEqual([5008]);
});

// The tests of selling run axe on the address form's errors, the challenge and the receipt.
test("a guest's pages pass axe on a phone", async ({ page }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  const paths = ["/cart", "/orders", "/nowhere", "/account/sign-up", "/account/forgot"];
  for (const path of [...paths, "/account/reset?token=x", "/account/sign-in"]) {
    await page.goto(path);
    await expectAccessible(page);
  }
  await submitCredentials(page, "nobody@example.com");
  await expect(page.getByLabel("Password")).toHaveAttribute("aria-invalid");
  await expectAccessible(page);

  await setCartItem(page);
  for (const path of ["/", "/cart"]) {
    await page.goto(path);
    await expect(button(page, path === "/" ? "In your cart" : "Remove")).toHaveJSProperty(
      "disabled",
      false,
    );
    await expectAccessible(page);
  }
});

test("the error page passes axe, and recovers", async ({ page, shop }) => {
  test.skip(!hasPostgres, "Needs a second connection to the database");
  await setCartItem(page);
  await shop.sql`alter table order_lines rename to order_lines_away`;
  await page
    .goto("/orders")
    .finally(() => shop.sql`alter table order_lines_away rename to order_lines`);
  await expect(heading(page, "We couldn't load this page")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Try again").click();
  await expect(heading(page, "We couldn't load this page")).toBeHidden();
});

test("an account's pages pass axe, and a slow one shows that it is coming", async ({
  page,
  shop,
}) => {
  await signUp(page);
  await giveCredit(page, shop, 1000);
  await setCartItem(page);
  await page.goto("/checkout");
  await payWith(page, CARDS.declined);
  await expect(status(page)).toContainText("declined");
  await expectAccessible(page);

  await page.goto("/wallet");
  await button(page, "Add more").click();
  await payButton(page).click();
  await expect(page.getByLabel("Amount")).toBeFocused();
  await expectAccessible(page);

  await page.goto("/account");
  await expectAccessible(page);
  const release = await delayRequests(page, "**/orders?_rsc=*");
  await page.getByRole("main").getByRole("link", { name: "Orders" }).click();
  await expect(page.getByRole("progressbar")).toBeVisible();
  release();
  await expect(heading(page, "Your orders")).toBeVisible();
  await expectAccessible(page);
});
