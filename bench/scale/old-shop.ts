import { reservePort } from "@/e2e/support/ports";
import { type Shop, startShop } from "@/e2e/support/shop";
import { fill } from "./fill";

export type OldShop = { shop: Shop; orders: number; migrationMs: number };

/** A shop with a past and no server yet. */
export async function startOldShop(postgresUrl: string, orders: number): Promise<OldShop> {
  const shop = await startShop({ servers: 0, postgresUrl, env: await oldShopSettings() });
  try {
    return { shop, orders, migrationMs: await fill(shop.databaseUrl, orders) };
  } catch (error) {
    await shop.close();
    throw error;
  }
}

export const CRON_SECRET = "only-the-benchmark-starts-jobs";

async function oldShopSettings() {
  return {
    // Or pruning would take the keys away before anything had been measured among them.
    RECONCILER: "off",
    CRON_SECRET,
    // Mail is queued as in a real shop. With no job to send it, nothing ever calls this port.
    SMTP_URL: `smtp://127.0.0.1:${await reservePort()}`,
    RATE_LIMIT_GUESTS_PER_HOUR: "1000000",
  };
}

/** Runs `work` on a fresh server, which is the only one that the shop it is given has. */
export async function withServer<Result>(
  shop: Shop,
  env: Record<string, string>,
  work: (shop: Shop) => Promise<Result>,
): Promise<Result> {
  const server = await shop.addServer({ env });
  return work({ ...shop, url: server.url, servers: [server] }).finally(server.kill);
}

export const count = (number: number) => number.toLocaleString("en-US");
