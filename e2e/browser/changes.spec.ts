import { expect, type Page } from "@playwright/test";
import { hasPostgres } from "../support/database";
import { expectAccessible } from "./accessibility";
import {
  ADDRESS,
  codeField,
  expectPayable,
  fillAddress,
  QUOTE_URL,
  reachShippedCheckout,
} from "./delivery";
import { test } from "./fixtures";
import {
  alerts,
  button,
  CARDS,
  challenge,
  delayRequests,
  fillForm,
  payButton,
  payWith,
  reachCheckout,
  receiptHeading,
  returnToTab,
  setCartItem,
  status,
} from "./shopper";

const OREGON = { ...ADDRESS, "State or region": "OR", "Postal code": "97201" };

test("a cart changed elsewhere to the same total is not paid for unseen", async ({
  page,
  stripe,
}) => {
  await setCartItem(page, "sound-pack");
  await page.goto("/checkout");
  await expectPayable(page, "Pay $12.00");
  await page.request.post("/api/trpc/cart.removeItem", { data: { productId: "sound-pack" } });
  await setCartItem(page, "wallpapers", 2);
  await payWith(page, CARDS.good);
  await expect(alerts(page)).toHaveText(
    /Your cart has changed\s*Soft Signals was removed. Dune Wallpapers was added \(quantity 2\).$/,
  );
  await expect(status(page)).toContainText("You have not been charged");
  await expectAccessible(page);
  expect(stripe.intents()).toEqual([]);

  await payButton(page).click();
  await expect(receiptHeading(page)).toBeVisible();
  expect(stripe.charged()).toEqual([1200]);
});

test("Pay pressed before the new total says why nothing happened", async ({
  page,
  sent,
  stripe,
}) => {
  await reachCheckout(page);
  const answer = await delayRequests(page, QUOTE_URL);
  await codeField(page).fill("welcome10");
  await payButton(page).press("Enter");
  await expect(alerts(page)).toContainText(/We're updating your total.*hasn't started/);
  answer();
  await expect(alerts(page)).toContainText("Your total is now $17.10");
  expect(sent).toEqual([]);
  await payButton(page).click();
  await expect(receiptHeading(page)).toBeVisible();
  expect(stripe.charged()).toEqual([1710]);
});

test("a refused email or postal code is no longer mentioned once it is put right", async ({
  page,
}) => {
  await reachShippedCheckout(page);
  await fillAddress(page, "US", { ...OREGON, "Postal code": "10115 B" });
  await fillForm(page);
  await page.getByLabel("Email").fill("buyer@example");
  await payButton(page).click();
  await expect(status(page)).toContainText("Enter an email address");
  await page.getByLabel("Email").fill("buyer@example.com");
  await expect(status(page)).toBeEmpty();

  await payButton(page).click();
  await expect(page.getByLabel("Postal code")).toHaveAccessibleDescription(/postal code/);
  await expect(status(page)).toContainText("You have not been charged");
  await page.getByLabel("Postal code").fill("97201");
  await expect(status(page)).toBeEmpty();
  await expect(page.locator("[aria-invalid]")).toHaveCount(0);
});

test.describe("while the shop changes", () => {
  test.skip(!hasPostgres, "The embedded database has no second connection to change it on");

  test.afterEach(async ({ shop: { sql } }) => {
    await sql`update products set price = 2800 where id = 'stoneware-mug'`;
    await sql`update products set stock = 3 where id = 'numbered-print'`;
  });

  test("a price that rises as the customer types is named, and so is each later one", async ({
    page,
    shop: { sql },
    stripe,
  }) => {
    const setPrice = (price: number) =>
      sql`update products set price = ${price} where id = 'stoneware-mug'`;
    await reachShippedCheckout(page);
    await setPrice(3900);
    await fillAddress(page, "US", OREGON);
    await expectPayable(page, "Pay $45.00");
    await expect(alerts(page)).toHaveText(/changed\s*Stoneware Mug went from \$28.00 to \$39.00.$/);

    await setPrice(4100);
    await payWith(page, CARDS.good);
    await expectPayable(page, "Pay $47.00");
    await setPrice(3300);
    await returnToTab(page);
    await expectPayable(page, "Pay $39.00");
    await expect(alerts(page)).toHaveText(/changed\s*Stoneware Mug went from \$41.00 to \$33.00.$/);
    await expect(page.getByRole("main")).not.toContainText("$47.00");
    await payButton(page).click();
    await expect(receiptHeading(page)).toBeVisible();
    expect(stripe.charged()).toEqual([3900]);
  });

  test("a code that shrinks is named, and one that ends is forgotten with its field", async ({
    page,
    shop: { sql },
    stripe,
  }) => {
    await sql`insert into discount_codes (code, rate) values ('SHRINKS', 50000)`;
    await reachCheckout(page);
    await codeField(page).fill("shrinks");
    await expectPayable(page, "Pay $9.50");
    await expect(alerts(page)).toHaveCount(0);
    await sql`update discount_codes set rate = 5000 where code = 'SHRINKS'`;
    await returnToTab(page);
    await expect(alerts(page)).toContainText("The discount from SHRINKS went from $9.50 to $0.95.");

    await sql`update discount_codes set expires_at = now() - interval '1 day' where code = 'SHRINKS'`;
    await payButton(page).click();
    await expect(status(page)).toContainText("That code has expired");
    await codeField(page).clear();
    await expectPayable(page, "Pay $19.00");
    await expect(page.getByRole("main")).not.toContainText(/expired|SHRINKS/);
    expect(stripe.intents()).toEqual([]);
  });

  async function reachPrint(page: Page, card: string) {
    await setCartItem(page, "numbered-print");
    await page.goto("/checkout");
    await expectPayable(page, "Pay $45.00");
    await fillForm(page, card);
  }

  for (const how of ["at once", "after the page has noticed"]) {
    test(`the last print that another customer lets go can be bought ${how}`, async ({
      page,
      browser,
      shop,
      stripe,
    }) => {
      await shop.sql`update products set stock = 1 where id = 'numbered-print'`;
      const holder = await browser.newPage({ baseURL: shop.url });
      await Promise.all([reachPrint(page, CARDS.good), reachPrint(holder, CARDS.challenged)]);
      await payButton(holder).click();
      await expect(challenge(holder)).toBeVisible();
      await payButton(page).click();
      await expect(status(page)).toContainText("not enough");
      await expect(alerts(page)).toContainText("isn't available");

      if (how === "at once") await delayRequests(page, QUOTE_URL);
      await challenge(holder).getByRole("button", { name: "Cancel" }).click();
      await expect(status(holder)).toContainText("Your payment was canceled");
      await holder.close();
      if (how !== "at once") {
        await expect(page.getByRole("main")).not.toContainText(
          /isn't available|not enough|Sold out/,
        );
      }
      await payButton(page).press("Enter");
      await expect(receiptHeading(page)).toBeVisible();
      expect(stripe.charged()).toEqual([4500]);
    });
  }

  test("a refusal for stock goes when the line is cut to what is left", async ({
    page,
    shop: { sql },
  }) => {
    await setCartItem(page, "numbered-print", 2);
    await page.goto("/checkout");
    await expectPayable(page, "Pay $90.00");
    await sql`update products set stock = 1 where id = 'numbered-print'`;
    await payWith(page, CARDS.good);
    await expect(status(page)).toContainText("not enough");
    await button(page, "Keep 1").click();
    await expectPayable(page, "Pay $45.00");
    await expect(status(page)).toBeEmpty();
    await expect(alerts(page)).toHaveCount(0);
  });
});
