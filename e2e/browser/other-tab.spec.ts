import { expect, type Page } from "@playwright/test";
import { ADDRESS, expectPayable, fillAddress, reachShippedCheckout, summary } from "./delivery";
import { test } from "./fixtures";
import {
  alerts,
  button,
  CARDS,
  challenge,
  fillForm,
  heading,
  paidHeading,
  payButton,
  reachCheckout,
  receiptHeading,
  returnToTab,
  setCartItem,
} from "./shopper";

const otherDetails = (page: Page) =>
  heading(page, "Already paid in another tab, with other details");

/** Two checkouts for one mug, at one total, that differ only in the street. */
async function fillTwoTabs(first: Page, card: string): Promise<Page> {
  const second = await first.context().newPage();
  for (const [tab, street] of [
    [first, "1 Old St"],
    [second, "2 New St"],
  ] as const) {
    await reachShippedCheckout(tab);
    await fillAddress(tab, "US", { ...ADDRESS, "Street address": street });
    await fillForm(tab, card);
    await expectPayable(tab, "Pay $37.02");
  }
  return second;
}

const DISCOVERIES = {
  "pays too": (tab: Page) => payButton(tab).click(),
  "is returned to": returnToTab,
};

for (const [name, discover] of Object.entries(DISCOVERIES)) {
  test(`a second tab with another address that ${name} is told that it was not used`, async ({
    page,
    stripe,
  }) => {
    const second = await fillTwoTabs(page, CARDS.good);
    await payButton(page).click();
    await expect(receiptHeading(page)).toBeVisible();
    await discover(second);
    await expect(otherDetails(second)).toBeVisible();
    await expect(second.getByRole("main")).toContainText("$37.02 and goes to 1 Old St, Albany");
    await second.getByRole("link", { name: "View your receipt" }).click();
    await expect(second).toHaveURL(page.url());
    expect(stripe.charged()).toEqual([3702]);
  });

  test(`so is one that ${name} while the payment is pending`, async ({ page, stripe }) => {
    const second = await fillTwoTabs(page, CARDS.challenged);
    await payButton(page).click();
    await expect(challenge(page)).toBeVisible();
    await discover(second);
    await expect(challenge(second)).toBeVisible();
    await expect(second.getByText("Being paid in another tab, with other details")).toBeVisible();
    await button(second, "Pass the check").click();
    await expect(otherDetails(second)).toBeVisible();
    await expect(second.getByRole("main")).toContainText("1 Old St");
    expect(stripe.charged()).toEqual([3702]);
  });
}

test("a tab asks about a repeat of what another tab has bought since it opened", async ({
  page,
  context,
  stripe,
  expectPaidOnce,
}) => {
  const other = await context.newPage();
  await reachCheckout(page);
  await reachCheckout(other);
  await payButton(other).click();
  await expectPaidOnce(other);
  await setCartItem(other);

  await returnToTab(page);
  await expect(page.getByLabel("Yes, buy it again")).toBeVisible();
  await payButton(page).click();
  await expect(page.getByLabel("Yes, buy it again")).toBeFocused();
  await expect(alerts(page)).toHaveCount(0);
  expect(stripe.charged()).toEqual([1900]);
  await page.getByLabel("Yes, buy it again").check();
  await payButton(page).click();
  await expect(receiptHeading(page)).toBeVisible();
  expect(stripe.charged()).toEqual([1900, 1900]);
});

test("a tab with the same details is told only that the payment went through", async ({
  page,
  context,
  expectPaidOnce,
}) => {
  const other = await context.newPage();
  await reachCheckout(page);
  await reachCheckout(other);
  await payButton(other).click();
  await expectPaidOnce(other);
  const compared = page.waitForEvent("requestfinished", (it) => it.url().includes("orders.get"));
  await returnToTab(page);
  await compared;
  await expect(paidHeading(page)).toBeVisible();
});

test("a new tab keeps the details of a payment that it sees fail", async ({ page, context }) => {
  await reachShippedCheckout(page);
  await fillAddress(page);
  await fillForm(page, CARDS.challenged);
  await payButton(page).click();
  await expect(challenge(page)).toBeVisible();
  const reopened = await context.newPage();
  await reopened.goto("/checkout");
  await button(reopened, "Fail the check").click();
  await expectPayable(reopened, "Pay $37.02");
  await expect(reopened.getByLabel("Street address")).toHaveValue(ADDRESS["Street address"]);
  await expect(summary(reopened)).toContainText("Total$37.02");
  await expect(alerts(reopened)).toHaveCount(0);
});
