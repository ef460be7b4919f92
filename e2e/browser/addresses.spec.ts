import { expect, type Page } from "@playwright/test";
import { ADDRESS, fillAddress, reachShippedCheckout } from "./delivery";
import { test } from "./fixtures";
import { fillCard, fillForm, payButton, receiptHeading } from "./shopper";

const region = (page: Page) => page.getByLabel("State or region");

async function pay(page: Page) {
  await expect(payButton(page)).toHaveText(/^Pay \$/);
  await expect(payButton(page)).toBeEnabled();
  await payButton(page).click();
}

test("a new country clears the region and refuses a malformed postal code, and its label follows its post", async ({
  page,
  stripe,
}) => {
  await reachShippedCheckout(page);
  await fillForm(page);
  await fillAddress(page, "US", { ...ADDRESS, "State or region": "California" });
  await page.getByLabel("Country").selectOption("DE");
  await expect(region(page)).toHaveValue("");
  await page.getByLabel("City or town").fill("Dresden");
  await page.getByLabel("Postal code").fill("x");
  await payButton(page).focus();
  await expect(async () => {
    await page.keyboard.press("Enter");
    await expect(page.getByLabel("Postal code")).toHaveAccessibleDescription(/such as 26133/, {
      timeout: 2000,
    });
  }).toPass();
  expect(stripe.intents()).toEqual([]);

  await page.getByLabel("Postal code").fill("01067");
  await pay(page);
  await expect(receiptHeading(page)).toBeVisible();
  await expect(page.getByRole("main")).toContainText("1 Test Street 01067 Dresden Germany");
});

test("autofill keeps the region that it sets, before the country or after it", async ({ page }) => {
  await reachShippedCheckout(page);
  await fillAddress(page);
  for (const fields of [
    { region: "Ontario", country: "CA" },
    { country: "AU", region: "Victoria" },
  ]) {
    await page.evaluate((parts) => {
      for (const [part, value] of Object.entries(parts)) {
        const control = document.querySelector(`[name="address.${part}"]`);
        // Past React's own setter, as a browser does it.
        Reflect.set(Object.getPrototypeOf(control), "value", value, control);
        control.dispatchEvent(new Event("change", { bubbles: true }));
      }
    }, fields);
    await expect(page.getByLabel("Country")).toHaveValue(fields.country);
    await expect(region(page)).toHaveValue(fields.region);
  }
});

for (const [country, city, state, postalCode, label] of [
  ["CW", "Willemstad", "", "", "Willemstad Curaçao"],
  ["US", "Washington", "Washington DC", "20001", "20001 United States"],
  ["SJ", "Longyearbyen", "", "9170", "9170 Longyearbyen Svalbard"],
]) {
  test(`an address in ${city} and an email at bücher.example are accepted`, async ({ page }) => {
    await reachShippedCheckout(page);
    await page.getByLabel("Email").pressSequentially("kunde@bücher.example");
    await fillAddress(page, country, {
      ...ADDRESS,
      "City or town": city,
      "State or region": state,
      "Postal code": postalCode,
    });
    await fillCard(page);
    await pay(page);
    await expect(receiptHeading(page)).toBeVisible();
    await expect(page.getByRole("main")).toContainText(label);
    await expect(page.getByRole("main")).toContainText("kunde@bücher.example");
  });
}
