import { type APIRequestContext, expect, type Page, request } from "@playwright/test";
import { ALL_METHODS } from "@/lib/payment-methods";
import { addStaff, password } from "../support/accounts";
import { type Shop, startShop } from "../support/shop";
import { test as base } from "./fixtures";
import { button, heading, payButton, setCartItem } from "./shopper";

export async function signInAsStaff(staff: APIRequestContext, shop: Shop) {
  const data = { email: await addStaff(shop), password };
  await staff.post("/api/auth/sign-in/email", { data, headers: { origin: shop.url } });
}

/** Changes the shop's settings, as the member of staff whose cookies `staff` has. */
export async function saveShop(staff: APIRequestContext, changes: object) {
  const { version } = (await (await staff.get("/api/trpc/shop.get")).json()).result.data;
  const data = { version, ...changes };
  await expect(await staff.post("/api/trpc/manage.saveShop", { data })).toBeOK();
}

/** A shop that sells in euros at the demo's prices, and takes every method. Debits wait for the test. */
export const test = base.extend({
  shop: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const shop = await startShop({ simulator: { laterMs: null } });
      const staff = await request.newContext({ baseURL: shop.url });
      await signInAsStaff(staff, shop);
      await saveShop(staff, { currency: "eur", exchangeRate: 1, paymentMethods: ALL_METHODS });
      await staff.dispose();
      await use(shop);
      await shop.close();
    },
    { scope: "worker" },
  ],
});

export const IDEAL = "iDEAL";
export const SEPA = "SEPA Direct Debit";

export const main = (page: Page) => page.getByRole("main");
export const bankHeading = (page: Page) => heading(page, "Simulated bank");
export const lastIntentId = ({ simulator }: Shop) => simulator.intents().at(-1)?.id ?? "";

export async function chooseMethod(page: Page, name: typeof IDEAL | typeof SEPA) {
  await page.getByRole("radio", { name }).check();
  await page.getByLabel("Account holder").fill("Test Buyer");
  if (name === SEPA) await page.getByLabel("IBAN").fill(" at61 1904 3002 3457 3201 ");
}

/** Ends on a checkout for one €19 download, filled in and ready for the click. */
export async function reachCheckoutWith(page: Page, name: typeof IDEAL | typeof SEPA) {
  await setCartItem(page);
  await page.goto("/checkout");
  await expect(payButton(page)).toBeEnabled();
  await page.getByLabel("Email").fill("buyer@example.com");
  await chooseMethod(page, name);
}

export async function leaveForBank(page: Page) {
  await reachCheckoutWith(page, IDEAL);
  await payButton(page).click();
  await expect(bankHeading(page)).toBeVisible();
}

export const approve = (page: Page) =>
  button(page, "Approve").getByText("Approve", { exact: true }).click();

/** Ends the server with SIGKILL, and starts another at its address. */
export async function crashServer(shop: Shop) {
  const { port } = new URL(shop.url);
  const server = shop.servers.findLast((it) => it.port === Number(port));
  await server?.kill();
  await shop.addServer({ port: Number(port) });
}

export async function ordersOf(page: Page): Promise<{ status: string; method: string }[]> {
  return (await (await page.request.get("/api/trpc/orders.list?input={}")).json()).result.data
    .orders;
}
