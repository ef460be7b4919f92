import { test as base, expect, type Page } from "@playwright/test";
import type { Settings } from "../support/environment";
import { type Shop, startShop } from "../support/shop";
import { receiptHeading } from "./shopper";

interface Stripe {
  /** The amounts that were charged since this test began. */
  charged(): number[];
  /** The statuses of the intents that were created since this test began. */
  intents(): string[];
}

interface TestFixtures {
  /** Otherwise, anything that the Content-Security-Policy blocks fails the test. */
  allowsViolations: boolean;
  stripe: Stripe;
  /** The body of every `checkout.pay` and `wallet.topUp` that any tab has tried to send. */
  sent: { idempotencyKey: string }[];
  /** Waits for the receipt, then checks that the usual cart was charged for exactly once. */
  expectPaidOnce(page: Page): Promise<void>;
}

/** Tests in one worker share a shop. Each has its own browser context, and so its own guest. */
export const test = base.extend<TestFixtures, { shopSettings: Settings; shop: Shop }>({
  shopSettings: [{}, { scope: "worker", option: true }],
  shop: [
    async ({ shopSettings }, use) => {
      const shop = await startShop({ env: shopSettings });
      await use(shop);
      await shop.close();
    },
    { scope: "worker" },
  ],
  baseURL: ({ shop }, use) => use(shop.url),
  allowsViolations: [false, { option: true }],
  async context({ context, allowsViolations }, use) {
    const errors: unknown[] = [];
    context.on("weberror", (event) => errors.push(event.error()));
    context.on("console", (message) => {
      const isViolation = /Content.Security.Policy/.test(message.text());
      if (isViolation && !allowsViolations) errors.push(message.text());
    });
    await use(context);
    expect(errors, "uncaught errors and policy violations in the browser").toEqual([]);
  },
  stripe: [
    async ({ shop: { simulator } }, use) => {
      const before = { charges: simulator.charges().length, intents: simulator.intents().length };
      await use({
        charged: () =>
          simulator
            .charges()
            .slice(before.charges)
            .map((it) => it.amount),
        intents: () =>
          simulator
            .intents()
            .slice(before.intents)
            .map((it) => it.status),
      });
    },
    { auto: true },
  ],
  async sent({ context }, use) {
    const sent: TestFixtures["sent"] = [];
    context.on("request", (request) => {
      if (/\/(checkout\.pay|wallet\.topUp)$/.test(request.url())) sent.push(request.postDataJSON());
    });
    await use(sent);
  },
  expectPaidOnce: ({ stripe }, use) =>
    use(async (page) => {
      await expect(receiptHeading(page)).toBeVisible();
      expect(stripe.charged()).toEqual([1900]);
    }),
});

export function keysOf(sent: TestFixtures["sent"]): string[] {
  return [...new Set(sent.map((request) => request.idempotencyKey))];
}
