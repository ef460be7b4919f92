import { ALL_METHODS } from "@/lib/payment-methods";
import { WEBHOOK_PATH } from "./backend";
import { consoleForTest } from "./console";

type Options = Parameters<typeof consoleForTest>[0] & { currency?: string; methods?: string[] };

/** A shop that takes every method, in euros unless told otherwise, at the demo's prices. */
export async function methodsForTest({
  currency = "eur",
  methods = ALL_METHODS,
  ...options
}: Options = {}) {
  const shop = await consoleForTest(options);
  const { backend, simulator, staff } = shop;
  const { version } = (await staff.query("shop.get")).data;
  const edit = { version, currency, exchangeRate: 1, paymentMethods: methods };
  const saved = await staff.mutate("manage.saveShop", edit);
  if (saved.status !== 200) throw new Error(`manage.saveShop answered ${saved.text}`);
  return {
    ...shop,
    sendWebhooks: () => simulator.setWebhooks({ url: backend.url + WEBHOOK_PATH }),
    lastIntentId: () => String(simulator.intents().at(-1)?.id),
    mails: (recipient = "customer@example.com") =>
      backend.sql`select subject, body from mails where recipient = ${recipient} order by created_at`,
    async reconcileAfter(ms: number) {
      await backend.passTime(ms);
      await backend.reconcile();
    },
  };
}
