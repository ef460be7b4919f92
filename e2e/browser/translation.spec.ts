import { expect } from "@playwright/test";
import { ADDRESS, expectPayable, fillAddress, reachShippedCheckout } from "./delivery";
import { test } from "./fixtures";
import { CARDS, payWith, receiptHeading } from "./shopper";
import { translate } from "./translator";

const OREGON = {
  ...ADDRESS,
  "City or town": "Salem",
  "State or region": "OR",
  "Postal code": "97301",
};

test("a translated Pay button says what is charged", async ({ page, stripe }) => {
  await translate(page);
  await reachShippedCheckout(page);
  await fillAddress(page, "US", OREGON);
  await expectPayable(page, "PAY $34.00");
  await page.getByLabel("Express").check();
  await expectPayable(page, "PAY $46.00");
  await payWith(page, CARDS.good);
  await expect(receiptHeading(page)).toBeVisible();
  expect(stripe.charged()).toEqual([4600]);
});
