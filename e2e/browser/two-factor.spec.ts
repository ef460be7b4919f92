import { expect } from "@playwright/test";
import { addStaff, password } from "../support/accounts";
import { authenticatorCode } from "../support/authenticator";
import { hasPostgres } from "../support/database";
import { expectAccessible } from "./accessibility";
import { submitCredentials } from "./account-holder";
import { test } from "./fixtures";
import { button } from "./shopper";

test.skip(!hasPostgres, "A staff login is added from a second process");

test("staff turn on two-factor sign-in on a phone, and sign in with a recovery code", async ({
  page,
  shop,
}) => {
  async function expectUsable() {
    await expectAccessible(page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  }
  const email = await addStaff(shop);
  await page.setViewportSize({ width: 320, height: 640 });
  await page.goto("/account");
  await submitCredentials(page, email);
  await page.getByRole("link", { name: "Two-factor sign-in" }).click();
  await page.getByLabel("Password").fill(password);
  await button(page, "Continue").click();

  await expect(page.getByRole("img", { name: "QR code" })).toBeVisible();
  const key = await page.locator("main code").innerText();
  const recoveryCodes = (await page.locator("main pre").innerText()).split("\n");
  expect(recoveryCodes).toHaveLength(10);
  await expectUsable();
  await page.getByLabel("Code from the app").fill(authenticatorCode(key).replace(/.../, "$& "));
  await button(page, "Turn on").click();
  await expect(page.getByText("Two-factor sign-in is on")).toBeInViewport();
  await expectUsable();

  await page.context().clearCookies();
  await page.goto("/admin");
  await submitCredentials(page, email);
  const code = page.getByLabel("Code from your authenticator app");
  await expect(code).toBeFocused();
  await code.fill(authenticatorCode(key, 5));
  await code.press("Enter");
  await expect(code).toHaveAccessibleDescription(/That code is wrong/);
  await expectUsable();
  await code.fill(recoveryCodes[0]);
  await code.press("Enter");
  await expect(page.getByRole("navigation", { name: "Console" })).toBeVisible();
});
