import { expect } from "@playwright/test";
import { safeNextPath } from "@/app/_lib/next-path";
import { password, uniqueEmail } from "../support/accounts";
import { callAuth, headerLink, signUp, submitCredentials } from "./account-holder";
import { keysOf, test } from "./fixtures";
import {
  button,
  CARDS,
  challenge,
  fillCard,
  heading,
  payButton,
  payWithoutReply,
  reachCheckout,
  setCartItem,
  status,
} from "./shopper";

const UNKNOWN = /It may have gone through.*look for a receipt in your email/;

test("a guest's cart follows them into a new account, and signing out leaves nothing", async ({
  page,
  expectPaidOnce,
}) => {
  const email = uniqueEmail();
  await reachCheckout(page);
  await headerLink(page, "Sign in").click();
  await page.getByRole("link", { name: "Create an account" }).click();
  await expect(heading(page, "Create an account")).toBeVisible();
  await submitCredentials(page, email, "short");
  await expect(page.getByLabel("Password")).toHaveAccessibleDescription(
    "Use at least 8 characters.",
  );
  await submitCredentials(page, email);

  await expect(button(page, "Pay $19.00")).toBeEnabled();
  await expect(page.getByLabel("Email")).toHaveValue(email);
  await fillCard(page);
  await payButton(page).click();
  await expectPaidOnce(page);

  await button(page, "Sign out").click();
  await expect(headerLink(page, "Sign in")).toBeVisible();
  await page.goto("/wallet");
  await expect(page).toHaveURL("/account/sign-in?next=%2Fwallet");
});

test("a sign-out that fails offline works when it is tried again", async ({ page, context }) => {
  await signUp(page);
  await page.goto("/account");
  const main = page.getByRole("main");
  await expect(main.getByRole("button", { name: "Sign out" })).toBeEnabled();
  await context.setOffline(true);
  await main.getByRole("button", { name: "Sign out" }).click();
  await expect(button(page, "Still signed in")).toBeVisible();
  await context.setOffline(false);
  await button(page, "Still signed in").click();
  await expect(headerLink(page, "Sign in")).toBeVisible();
});

test("each mistake is explained beside its field", async ({ page, context }) => {
  const email = await signUp(page);
  await context.clearCookies();
  await page.goto("/account/sign-up");
  await submitCredentials(page, email);
  await expect(page.getByLabel("Email")).toHaveAccessibleDescription(/already has an account/);
  await submitCredentials(page, "name@example");
  await expect(page.getByLabel("Email")).toHaveAccessibleDescription(/Enter an email address/);
  await submitCredentials(page, uniqueEmail(), "p".repeat(300));
  await expect(page.getByLabel("Password")).toHaveAccessibleDescription(
    "Use at most 128 characters.",
  );
  await page.goto("/account/sign-in?next=//elsewhere.invalid");
  await submitCredentials(page, email, "not the password");
  await expect(page.getByLabel("Password")).toHaveAccessibleDescription(/don't match/);
  await submitCredentials(page, email);
  await expect(page).toHaveURL("/account");
});

test("signing in at the checkout adds the saved cart, and keeps what was typed", async ({
  page,
  context,
  stripe,
}) => {
  const email = await signUp(page);
  await setCartItem(page, "icon-set");
  await context.clearCookies();
  await reachCheckout(page);
  await page.getByLabel("Discount code").fill("\u200bWELCOME10");
  await expect(payButton(page)).toHaveText("Pay $17.10");
  await headerLink(page, "Sign in").click();
  await submitCredentials(page, email);
  await expect(button(page, "Pay $38.70")).toBeEnabled();
  await fillCard(page);
  await payButton(page).click();
  await expect.poll(stripe.charged).toEqual([3870]);
});

test("a guest's tab shows the account and both carts after a sign-in in another", async ({
  page,
  context,
}) => {
  const email = await signUp(page);
  await setCartItem(page, "icon-set");
  await context.clearCookies();
  await setCartItem(page);
  await page.goto("/cart");
  await expect(button(page, "Remove")).toBeEnabled();
  await callAuth(page, "sign-in/email", { email, password });
  await page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
  await expect(headerLink(page, "Account")).toBeVisible();
  await expect(page.getByRole("main")).toContainText("$43.00");
});

test("Back does not show the account after a sign-out in another tab", async ({ page }) => {
  await signUp(page);
  await page.goto("/account");
  await expect(page.getByRole("main").getByRole("button", { name: "Sign out" })).toBeEnabled();
  await headerLink(page, "Cart").click();
  await expect(page).toHaveURL("/cart");
  await callAuth(page, "sign-out", {});
  await page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
  await expect(headerLink(page, "Sign in")).toBeVisible();
  await page.goBack();
  await expect(page).toHaveURL(/\/account\/sign-in/);
});

test("an email at an international domain signs up, and signs in when pasted", async ({
  page,
  context,
}) => {
  const email = uniqueEmail().replace("example.com", "bücher.example");
  for (const [path, typed] of [
    ["sign-up", email],
    ["sign-in", `${email}\u200b`],
  ]) {
    await context.clearCookies();
    await page.goto(`/account/${path}`);
    await submitCredentials(page, typed);
    await expect(page.getByText(`Signed in as ${email}`)).toBeVisible();
  }
});

test("sign-in leads on only to a path on this site", () => {
  expect(safeNextPath("/admin?q=a")).toBe("/admin?q=a");
  const others = [
    "//a.invalid",
    "/\\a.invalid",
    "/\t/a.invalid",
    "/.//a.invalid",
    "https://a.invalid",
    "//",
    "",
    ["/a"],
  ];
  for (const next of others) expect(safeNextPath(next)).toBe("/account");
});

test("a password typed before hydration never reaches the address", async ({ page }) => {
  await page.route("**/_next/**/*.js", (route) => route.abort());
  await page.goto("/account/sign-in");
  await page.getByLabel("Email").fill(uniqueEmail());
  await page.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
  await expect(payButton(page)).toBeDisabled();
  await expect(page.getByRole("main").locator("form")).toHaveAttribute("method", "dialog");
  await expect(page).toHaveURL("/account/sign-in");
});

test("a customer who signs in during 3-D Secure finishes the same payment", async ({
  page,
  context,
  sent,
  stripe,
  expectPaidOnce,
}) => {
  const email = await signUp(page);
  await setCartItem(page, "numbered-print");
  await context.clearCookies();
  await reachCheckout(page, CARDS.challenged);
  await payButton(page).click();
  await expect(challenge(page)).toBeVisible();

  await page.goto("/account/sign-in?next=/checkout");
  await submitCredentials(page, email);
  await button(page, "Pass the check").click();
  await expectPaidOnce(page);
  await expect(headerLink(page, "Account")).toBeVisible();
  expect([keysOf(sent).length, stripe.intents()]).toEqual([1, ["succeeded"]]);
});

test("a session that ends in mid-payment asks for sign-in, and then carries on", async ({
  page,
  context,
  sent,
  expectPaidOnce,
}) => {
  const email = await signUp(page);
  await reachCheckout(page);
  const route = await payWithoutReply(page);
  await context.clearCookies();
  await route.abort();
  await page.getByRole("main").getByRole("link", { name: "Sign in" }).click();
  await submitCredentials(page, email);
  await expectPaidOnce(page);
  expect(keysOf(sent)).toHaveLength(1);
});

test("a guest whose cookie is replaced after the charge is never told that it failed", async ({
  page,
  context,
  stripe,
}) => {
  await reachCheckout(page);
  const route = await payWithoutReply(page);
  await context.clearCookies();
  await setCartItem(page, "numbered-print");

  for (const provoke of [() => route.abort(), () => page.reload()]) {
    const [reply] = await Promise.all([page.waitForResponse("**/payments.abandon"), provoke()]);
    expect(reply.status()).toBe(401);
    await expect(status(page)).toContainText(UNKNOWN);
    await expect(payButton(page)).toHaveCount(0);
  }
  expect(await page.evaluate(() => sessionStorage.getItem("payonce:checkout"))).not.toBeNull();
  expect(stripe.charged()).toEqual([1900]);
});

test("a production build has no inbox and no open console", async ({ page }) => {
  expect((await page.goto("/inbox"))?.status()).toBe(404);
  await expect(page.getByLabel("Shop mode")).not.toContainText(/Inbox|console/);
});
