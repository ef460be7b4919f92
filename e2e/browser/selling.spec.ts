import { expect, type Route } from "@playwright/test";
import { hasPostgres } from "../support/database";
import { expectAccessible } from "./accessibility";
import {
  ADDRESS,
  codeField,
  expectPayable,
  fillAddress,
  QUOTE_URL,
  reachShippedCheckout,
  summary,
} from "./delivery";
import { test } from "./fixtures";
import {
  button,
  CARDS,
  challenge,
  fillCard,
  fillForm,
  payButton,
  payWith,
  receiptHeading,
  setCartItem,
  status,
} from "./shopper";

test("the total follows what is typed, and is what is charged", async ({ page, stripe }) => {
  await reachShippedCheckout(page);
  await fillForm(page);
  await expect(summary(page)).toContainText("Total so far$28.00");
  await page.getByLabel("Country").selectOption("DE");
  await expectPayable(page, "Pay $49.98");

  const request = page.waitForRequest(
    (it) => /quote$/.test(it.url()) && /"ny"/.test(it.postData()),
  );
  await fillAddress(page);
  expect((await request).postDataJSON()).toEqual({
    cartId: expect.any(String),
    address: { country: "US", region: "ny" },
  });
  await expectPayable(page, "Pay $37.02");

  // The reply about California is overtaken by the one about Texas.
  const slow = new Promise<Route>((resolve) => page.route(QUOTE_URL, resolve, { times: 1 }));
  await page.getByLabel("State or region").fill("California");
  const route = await slow;
  await expect(payButton(page)).toBeDisabled();
  await page.getByLabel("Security code").press("Enter");
  await page.getByLabel("State or region").fill("Texas");
  await expectPayable(page, "Pay $34.00");
  await route.fulfill({ response: await route.fetch() });

  await page.route(QUOTE_URL, (it) => it.abort());
  await page.getByLabel("Express").check();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("couldn't work out");
  await expect(payButton(page)).toHaveText("Pay $34.00");
  await expect(payButton(page)).toBeDisabled();
  await page.unroute(QUOTE_URL);
  await expectPayable(page, "Pay $46.00");

  await page.getByLabel("State or region").fill("N.Y.");
  await codeField(page).fill(" welcome10 ");
  await expectPayable(page, "Pay $47.03");
  const breakdown =
    "Subtotal$28.00Discount (WELCOME10)−$2.80Shipping (Express)$18.00Tax$3.83Total$47.03";
  await expect(summary(page)).toContainText(breakdown);
  await payButton(page).click();
  await expect(page.getByRole("region", { name: "Order details" })).toContainText(breakdown);
  expect(stripe.charged()).toEqual([4703]);
});

test("errors stand beside their fields, and the first gets the focus", async ({ page, sent }) => {
  const expectError = async (label: string, message: RegExp) => {
    await expect(page.getByLabel(label)).toBeFocused();
    await expect(page.getByLabel(label)).toHaveAccessibleDescription(message);
  };
  await reachShippedCheckout(page);
  await expect(page.locator("[aria-invalid]")).toHaveCount(0);
  await fillForm(page);
  await payButton(page).press("Enter");
  await expectError("Country", /Choose a country/);
  await expect(page.getByLabel("Street address")).toHaveAccessibleDescription(/Enter the street/);

  await fillAddress(page, "US", { ...ADDRESS, "State or region": "Atlantis" });
  await codeField(page).fill("nonsense");
  await expect(codeField(page)).toHaveAccessibleDescription("We don't know that code.");
  await expect(payButton(page)).toBeDisabled();
  await payButton(page).press("Enter");
  await expectError("State or region", /Enter a state or region/);
  await expectAccessible(page);
  expect(sent).toEqual([]);

  // Only the server finds fault with this one.
  await fillAddress(page, "US", { ...ADDRESS, "Postal code": "1".repeat(21) });
  await codeField(page).clear();
  await payButton(page).click();
  await expectError("Postal code", /at most 20 characters/);
  await page.getByLabel("Postal code").fill("12207");
  await expect(page.locator("[aria-invalid]")).toHaveCount(0);
});

test("what was typed, in any script, outlives a decline and a reload but not the payment", async ({
  page,
  stripe,
}) => {
  const address = {
    ...ADDRESS,
    "Full name": "山田 <img src=x onerror=alert(1)> مشتري",
    "Street address": "רחוב הבדיקה 1 <b>&amp;</b>",
  };
  const stored = () => page.evaluate(() => JSON.stringify(sessionStorage));
  await reachShippedCheckout(page);
  await fillAddress(page, "US", address);
  await page.getByLabel("Express").check();
  await codeField(page).fill("welcome10");
  await payWith(page, CARDS.declined);
  await expect(status(page)).toContainText("declined");
  await expectPayable(page, "Pay $47.03");

  await page.reload();
  await expectPayable(page, "Pay $47.03");
  const typed = { ...address, Email: "buyer@example.com", Country: "US", "Card number": "" };
  for (const [label, text] of Object.entries(typed)) {
    await expect(page.getByLabel(label)).toHaveValue(text);
  }
  await expect(page.getByLabel("Express")).toBeChecked();
  expect(await stored()).not.toContain(CARDS.declined);

  await fillCard(page);
  await payButton(page).click();
  const delivery = page.getByRole("region", { name: "Delivery" });
  await expect(delivery).toContainText(`${address["Full name"]} ${address["Street address"]}`);
  await expect(delivery).toContainText("United StatesNot shipped yet");
  await expectAccessible(page);
  expect([stripe.charged(), await stored()]).toEqual([[4703], "{}"]);
});

test("a repeat purchase is asked about once", async ({ page, stripe }) => {
  await setCartItem(page);
  await page.goto("/checkout");
  await payWith(page, CARDS.good);
  await expect(receiptHeading(page)).toBeVisible();
  await setCartItem(page);
  await page.goto("/checkout");
  await expect(payButton(page)).toBeEnabled();
  await page.getByLabel("Yes, buy it again").check();
  await payWith(page, CARDS.declined);
  await expect(status(page)).toContainText("declined");
  await page.reload();
  await expect(page.getByLabel("Yes, buy it again")).toBeChecked();
  await payWith(page, CARDS.good);
  await expect(receiptHeading(page)).toBeVisible();
  expect(stripe.charged()).toEqual([1900, 1900]);
});

test.describe("while staff change the shop", () => {
  test.skip(!hasPostgres, "The embedded database has no second connection to change it on");

  test.afterEach(async ({ shop: { sql } }) => {
    await sql`update products set price = 2800, is_archived = false, stock = null where id = 'stoneware-mug'`;
    await sql`update products set is_archived = false where id = 'canvas-tote'`;
    await sql`update shop_settings set name = default, currency = default,
      prices_include_tax = default, terms_url = null`;
  });

  test("a live payment keeps its price and its code, and freezes the cart in another tab", async ({
    page,
    context,
    shop: { sql },
    stripe,
  }) => {
    await sql`insert into discount_codes (code, amount, use_limit) values ('ONCE', 800, 1)`;
    await reachShippedCheckout(page);
    const other = await context.newPage();
    await other.goto("/cart");
    await expect(button(other, "More")).toBeEnabled();
    await fillAddress(page);
    await codeField(page).fill("once");
    await payWith(page, CARDS.challenged);
    await expect(challenge(page)).toContainText("$28.31");
    await expectAccessible(page);
    await sql`update products set price = 9900 where id = 'stoneware-mug'`;

    await button(other, "More").click();
    await expect(other.getByRole("main").getByRole("alert")).toContainText(
      "A payment for this cart is in progress",
    );
    await expect(button(other, "Remove")).toBeDisabled();
    await other.getByRole("link", { name: "See your payment" }).click();
    await page.reload();
    for (const tab of [other, page]) {
      await expect(challenge(tab)).toContainText("$28.31");
      await expect(summary(tab)).toContainText(/1 × \$28.00.*\(ONCE\)−\$8.00.*Total\$28.31/);
      await expect(tab.getByLabel("Full name")).toHaveValue(ADDRESS["Full name"]);
      await expect(tab.getByText("used up")).toHaveCount(0);
    }
    await button(page, "Pass the check").click();
    await expect(receiptHeading(page)).toBeVisible();
    expect(stripe.charged()).toEqual([2831]);
  });

  test("lines that cannot be bought are flagged, and a total of zero needs no card", async ({
    page,
    shop: { sql },
    stripe,
  }) => {
    await setCartItem(page);
    await setCartItem(page, "stoneware-mug", 2);
    await setCartItem(page, "canvas-tote");
    await sql`update products set stock = 1 where id = 'stoneware-mug'`;
    await sql`update products set is_archived = true where id = 'canvas-tote'`;
    await sql`insert into discount_codes (code, rate) values ('GIFT', 100000)`;
    for (const path of ["/cart", "/checkout"]) {
      await page.goto(path);
      await expect(page.getByRole("main")).toContainText(/Only 1 left.*No longer sold/);
    }
    await expect(payButton(page)).toBeDisabled();
    await button(page, "Remove Canvas Tote").click();
    await button(page, "Remove Stoneware Mug").click();
    await expectPayable(page, "Pay $19.00");
    await expect(page.getByLabel("Country")).toHaveCount(0);

    await page.getByLabel("Email").fill("buyer@example.com");
    await codeField(page).fill("gift");
    await expectPayable(page, "Place your order");
    await expect(page.getByLabel("Card number")).toHaveCount(0);
    await payButton(page).click();
    await expect(receiptHeading(page)).toBeVisible();
    await expect(page.getByRole("region", { name: "Downloads" }).getByRole("link")).toHaveText(
      "Field Guide to Color",
    );
    expect(stripe.intents()).toEqual([]);
  });

  test.describe("in a German browser", () => {
    test.use({ locale: "de-DE" });

    test("a shop in yen hydrates, though the browser's ICU is not Node's", async ({
      page,
      shop: { sql },
      stripe,
    }) => {
      await sql`update shop_settings set name = 'Test Shop', currency = 'jpy',
        prices_include_tax = true, terms_url = 'https://example.com/terms'`;
      // A failed hydration is an uncaught error, which fails any test.
      await page.addInitScript(() => {
        const { get } = Object.getOwnPropertyDescriptor(Intl.NumberFormat.prototype, "format");
        Object.defineProperty(Intl.NumberFormat.prototype, "format", {
          get() {
            return (value: number) => get.call(this)(value).replace("¥", "JP¥");
          },
        });
        const writeDate = Date.prototype.toLocaleString;
        Date.prototype.toLocaleString = function (...args: []) {
          return `${writeDate.apply(this, args)} Uhr`;
        };
      });
      await reachShippedCheckout(page);
      await expect(page).toHaveTitle("Checkout · Test Shop");
      await expect(page.getByRole("link", { name: "Terms" })).toHaveCount(2);
      await fillAddress(page, "DE");
      await expectPayable(page, "Pay 4.200 JP¥");
      await expect(summary(page)).toContainText("Includes tax of671 JP¥");
      await payWith(page, CARDS.good);
      await expect(receiptHeading(page)).toBeVisible();
      await page.reload();
      await expect(page.getByRole("main")).toContainText(
        /Total4\.200\sJP¥.*\d\d\.\d\d\.\d{4}, \d\d:\d\d Uhr.*Deutschland/s,
      );
      expect(stripe.charged()).toEqual([4200]);
    });
  });
});
