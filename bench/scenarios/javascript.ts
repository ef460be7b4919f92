import assert from "node:assert/strict";
import { type Browser, expect, type Request } from "@playwright/test";
import { standInForWallet } from "@/e2e/browser/express-stand-in";
import { button, payButton } from "@/e2e/browser/shopper";
import { signUp } from "@/e2e/support/accounts";
import type { Shop } from "@/e2e/support/shop";
import { ALL_METHODS, type Method } from "@/lib/payment-methods";
import { stubStripeJs, withBrowser, withPage } from "../browser";
import { startEmptyApp } from "../empty-app";
import { fillCart, offerMethods, prepareCheckout, timePayment } from "../purchase";
import { type Figure, inShop, type Scenario } from "../scenario";

const CHECKOUT_TARGET = { atMost: 1.5 };
const READY_TIMEOUT_MS = 30_000;

type Visit = {
  name: string;
  url: string;
  path: string;
  cookie?: string;
  isPayable?: boolean;
  methods?: Method[];
  /** The simulator's address, for a browser that has a wallet. */
  walletAt?: string;
};

/** The script that a first visit downloads, against what Next sends for a page with nothing on it. */
export const javascript: Scenario = {
  name: "javascript",
  run: inShop({ servers: 1 }, async (shop) => {
    const visits = await prepareVisits(shop);
    const empty = await startEmptyApp();
    return withBrowser(async (browser) => {
      const baseline = await weigh(browser, { name: "empty", url: empty.url, path: "/" });
      const figures: Figure[] = [];
      for (const visit of visits) {
        await offerMethods(shop, visit.methods ?? ["card"]);
        const bytes = await weigh(browser, visit);
        figures.push({
          name: `JavaScript of ${visit.name} / an empty page's`,
          value: bytes / baseline,
          unit: "×",
          target: visit.path === "/checkout" ? CHECKOUT_TARGET : undefined,
          detail: [bytes, baseline].map((it) => `${(it / 1000).toFixed(1)} kB`).join(" / "),
        });
      }
      return figures;
    }).finally(empty.stop);
  }),
};

async function prepareVisits(shop: Shop): Promise<Visit[]> {
  const elementServer = await shop.addServer({ env: { STRIPE_CARD_FORM: "element" } });
  const checkout = await prepareCheckout(shop);
  const { customer } = checkout;
  await timePayment(shop, checkout);
  await signUp(customer);
  await fillCart(customer, ["field-guide"]);
  const [order] = (await customer.query("orders.list")).data.orders;

  const page = (path: string, name = path) => ({
    name,
    path,
    url: shop.url,
    cookie: customer.cookie(),
  });
  const checkouts = [
    { ...page("/checkout", "/checkout, Payment Element"), url: elementServer.url, isPayable: true },
    { ...page("/checkout", "/checkout, test-card form"), isPayable: true },
  ];
  return [
    ...checkouts,
    ...checkouts.map((it) => ({ ...it, name: `${it.name}, all methods on`, methods: ALL_METHODS })),
    {
      ...page("/checkout", "/checkout, Payment Element and a wallet"),
      url: elementServer.url,
      isPayable: true,
      methods: ALL_METHODS,
      walletAt: shop.simulator.url,
    },
    ...["/", "/cart", "/orders", "/account"].map((path) => page(path)),
    page(`/orders/${order.id}`, "a receipt"),
    { ...page("/wallet"), url: elementServer.url, isPayable: true },
  ];
}

/** The bytes of script from the page's own origin, as compressed on the wire. */
function weigh(browser: Browser, visit: Visit): Promise<number> {
  return withPage(browser, visit, async (page) => {
    const scripts: Request[] = [];
    page.on("request", (request) => {
      const { origin, pathname } = new URL(request.url());
      if (origin === visit.url && pathname.endsWith(".js")) scripts.push(request);
    });
    await (visit.walletAt ? standInForWallet(page.context(), visit.walletAt) : stubStripeJs(page));
    const response = await page.goto(visit.path);
    assert(response?.ok() && page.url() === visit.url + visit.path, `${visit.name} did not open`);
    if (visit.isPayable) await expect(payButton(page)).toBeEnabled({ timeout: READY_TIMEOUT_MS });
    if (visit.walletAt) await button(page, "Stand-in wallet").waitFor();
    // So that lazy chunks and prefetched ones count too.
    await page.waitForLoadState("networkidle");
    const sizes = await Promise.all(scripts.map((request) => request.sizes()));
    assert(sizes.length > 0, `${visit.name} loaded no script`);
    return sizes.reduce((sum, size) => sum + size.responseBodySize, 0);
  });
}
