import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { expect } from "@playwright/test";
import { simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";
import { addStaff, uniqueEmail } from "../support/accounts";
import { hasPostgres } from "../support/database";
import { startShop } from "../support/shop";
import { giveCredit, headerLink, signUp, submitCredentials } from "./account-holder";
import { authenticate } from "./admin-staff";
import { test as base } from "./fixtures";
import { button, heading, payButton, reachCheckout, receiptHeading, status } from "./shopper";

interface Mailbox {
  url: string;
  /** Waits for a mail, and resolves to the link in it. */
  linkTo(recipient: string, subject: string): Promise<string>;
}

const test = base.extend<object, { mailbox: Mailbox }>({
  mailbox: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const mails = [];
      const smtp = new SMTPServer({
        disabledCommands: ["AUTH", "STARTTLS"],
        disableReverseLookup: true,
        async onData(stream, _session, done) {
          mails.push(await simpleParser(stream));
          done();
        },
      });
      await once(smtp.listen(0, "127.0.0.1"), "listening");
      await use({
        url: `smtp://127.0.0.1:${smtp.server.address().port}`,
        async linkTo(recipient, subject) {
          const find = () =>
            mails.find((it) => it.to.text === recipient && it.subject.includes(subject));
          await expect.poll(find).toBeDefined();
          return find().text.match(/http\S+/)[0];
        },
      });
      smtp.close();
    },
    { scope: "worker" },
  ],
  shop: [
    async ({ mailbox }, use) => {
      const shop = await startShop({
        env: { SMTP_URL: mailbox.url },
        simulator: { laterMs: null },
      });
      shop.simulator.setWebhooks({ url: `${shop.url}/api/webhooks/stripe` });
      await use(shop);
      await shop.close();
    },
    { scope: "worker" },
  ],
});

test("a password is reset, once, from the link in the mail, and every tab is signed out", async ({
  page,
  context,
  mailbox,
}) => {
  const email = await signUp(page);
  await page.goto("/account/forgot");
  await page.getByLabel("Email").fill(email);
  await button(page, "Send the link").click();
  await expect(status(page)).toContainText("Check your email");

  const link = await mailbox.linkTo(email, "Reset your password");
  const fromMail = await context.newPage();
  await fromMail.goto(link);
  await expect(headerLink(fromMail, "Account")).toBeVisible();
  await fromMail.getByLabel("New password").fill("another long password");
  await button(fromMail, "Save password").click();
  await expect(heading(fromMail, "Your password has changed")).toBeVisible();
  await expect(headerLink(fromMail, "Sign in")).toBeVisible();
  await page.evaluate(() =>
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true })),
  );
  await expect(headerLink(page, "Sign in")).toBeVisible();

  await page.goto(link);
  await expect(heading(page, "This link has expired")).toBeVisible();
  await expect(page.getByLabel("New password")).toHaveCount(0);
  await page.goto("/account/sign-in");
  await submitCredentials(page, email, "another long password");
  await expect(heading(page, "Your account")).toBeVisible();
});

test("the link in a receipt opens the order with no session, also after a sign-up, and no Referer carries it", async ({
  page,
  context,
  mailbox,
  expectPaidOnce,
}) => {
  await reachCheckout(page);
  await payButton(page).click();
  await expectPaidOnce(page);
  const link = await mailbox.linkTo("buyer@example.com", "Your receipt");

  await context.clearCookies();
  expect((await page.goto(link.replace(/token=.*/, `token=${randomUUID()}`)))?.status()).toBe(404);
  const nextPage = page.waitForRequest("**/cart?*");
  await page.goto(link);
  await expect(receiptHeading(page)).toBeVisible();
  await page.getByRole("link", { name: "Cart" }).click();
  expect(await (await nextPage).headerValue("referer")).not.toContain("token");

  await page.goto(link);
  await headerLink(page, "Sign in").click();
  await page.getByRole("link", { name: "Create an account" }).click();
  await expect(heading(page, "Create an account")).toBeVisible();
  await submitCredentials(page, uniqueEmail());
  await expect(receiptHeading(page)).toBeVisible();
  await expect(headerLink(page, "Account")).toBeVisible();
});

test("an order opened by its link follows a refund that is pending, succeeds and then fails", async ({
  page,
  context,
  shop,
  mailbox,
}) => {
  const { simulator } = shop;
  const email = await signUp(page);
  await giveCredit(page, shop, 2000, "pm_card_pendingRefund");
  const link = await mailbox.linkTo(email, "Your receipt");
  await context.clearCookies();
  const refund = simulator.refundInDashboard(simulator.intents().at(-1).id, 500);
  await simulator.webhooksSettled();

  await page.clock.install();
  const refunds = page.getByRole("region", { name: "Refunds" });
  await Promise.all([page.waitForResponse("**/orders.get*"), page.goto(link)]);
  await expect(refunds).toContainText("We're refunding $5.00 to your card");
  simulator.settleRefund(refund.id, "succeeded");
  await expect(async () => {
    await page.clock.fastForward(15_000);
    expect(await refunds.textContent()).toContain("We refunded $5.00 to your card");
  }).toPass();
  await expect(page.getByRole("main")).toContainText("Refunded$5.00");

  simulator.settleRefund(refund.id, "failed");
  await simulator.webhooksSettled();
  await page.reload();
  await expect(refunds).toContainText("Our refund of $5.00 to your card did not arrive");
  await expect(page.getByRole("main")).not.toContainText("Refunded$");
});

test("staff send a rejected mail again from the console", async ({ page, shop, mailbox }) => {
  test.skip(!hasPostgres);
  const recipient = uniqueEmail();
  await shop.sql`insert into mails (recipient, subject, body, status, last_error)
    values (${recipient}, 'Dropped', ${shop.url}, 'rejected', '554 Relay access denied')`;
  await authenticate(page, shop, "sign-in", await addStaff(shop));
  await page.goto("/admin/attention");
  await button(page, "Send again Dropped").click();
  await expect(button(page, "Send again Dropped")).toHaveCount(0);
  expect(await mailbox.linkTo(recipient, "Dropped")).toBe(shop.url);
});
