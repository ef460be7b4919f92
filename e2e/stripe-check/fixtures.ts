import { chromium, type Page } from "@playwright/test";
import { test as base, expect, inject } from "vitest";
import { saveStaffLogin } from "@/server/auth/staff";
import { loadDemoCatalog } from "@/server/catalog/demo/seed";
import { openDatabase } from "@/server/db/open";
import { readSettings } from "@/server/runtime/settings";
import { connect } from "@/simulator/test-setup";
import { standInForStripe } from "../browser/stripe-js-stand-in";
import { password, signIn } from "../support/accounts";
import { startAppServer } from "../support/app-server";
import { chromiumArgs, findChromium } from "../support/chromium";
import { createCustomer } from "../support/customer";
import { createDatabase, databaseSettings } from "../support/database";

const STAFF_EMAIL = "staff@example.com";

/** Never from the environment, so that nothing but `npm run stripe:check` can reach Stripe. */
const account = inject("stripeAccount");
if (!account) throw new Error("Run these by `npm run stripe:check`.");
export const { isSimulated } = account;
export const stripe = connect(account.url, account.secretKey);

/** The production build on a database of its own. With no webhooks, it reads Stripe's event list. */
async function openShop() {
  const database = await createDatabase();
  const { db, close } = await openDatabase(readSettings(databaseSettings(database.url)));
  await loadDemoCatalog(db);
  await saveStaffLogin(db, STAFF_EMAIL, password);
  await close();
  const server = await startAppServer({
    databaseUrl: database.url,
    simulator: { ...account, webhookSecret: "whsec_unused" },
    env: isSimulated ? { STRIPE_CARD_FORM: "element" } : { STRIPE_API_URL: undefined },
  });
  return {
    url: server.url,
    staff: await signIn(createCustomer(server.url), STAFF_EMAIL),
    close: () => server.kill().then(database.drop),
  };
}

type Shop = Awaited<ReturnType<typeof openShop>>;

export const test = base.extend<{ shop: Shop; browser: object; page: Page }>({
  shop: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const shop = await openShop();
      await use(shop);
      await shop.close();
    },
    { scope: "file" },
  ],
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: as above
    async ({}, use) => {
      const args = isSimulated ? chromiumArgs : [];
      const browser = await chromium.launch({ executablePath: findChromium(), args });
      await use(browser);
      await browser.close();
    },
    { scope: "file" },
  ],
  async page({ shop, browser }, use) {
    const context = await browser.newContext({ baseURL: shop.url, locale: "en-US" });
    if (isSimulated) await standInForStripe(context, account.url);
    const blocked: string[] = [];
    await context.exposeFunction("reportBlocked", (what: string) => blocked.push(what));
    // Stripe's frames have policies of their own.
    await context.addInitScript(`if (window === top) addEventListener("securitypolicyviolation",
      (event) => reportBlocked(event.effectiveDirective + " " + event.blockedURI))`);
    await use(await context.newPage());
    await context.close();
    expect(blocked, "blocked by the content security policy").toEqual([]);
  },
});
