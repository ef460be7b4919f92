import { ALL_METHODS } from "@/lib/payment-methods";
import type { AppServer } from "../support/app-server";
import { startPostgres } from "../support/postgres";
import { startShop } from "../support/shop";
import { CLOCK_SKEWS_MS, skewedClock } from "./faults/clocks";
import type { Currency } from "./means";

/** A third of the default, so that a pause can outlast it without stalling the run. */
export const LEASE_MS = 2_000;
/** Keeps calls to Stripe open for long enough that a crash often falls inside one. */
const STRIPE_LATENCY_MS = 30;

/** What a run can leave out, to show that the checks notice. */
export const SAFEGUARDS = ["cart-index", "reconciler"] as const;
export type Safeguard = (typeof SAFEGUARDS)[number];

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** Three production servers, on a PostgreSQL of their own that may be crashed. */
export async function startCluster(currency: Currency, without?: Safeguard) {
  const postgres = await startPostgres();
  try {
    const shop = await startShop({
      servers: 0,
      postgresUrl: postgres.url,
      simulator: { latencyMs: STRIPE_LATENCY_MS },
      env: {
        IDEMPOTENCY_LEASE_MS: String(LEASE_MS),
        IDEMPOTENCY_WAIT_MS: "1000",
        RECONCILER: without === "reconciler" ? "off" : undefined,
        RECONCILER_PAYMENTS_PER_SECOND: "100",
        // A few accounts stand for many, and meet all their declines.
        RATE_LIMIT_FAILURES_PER_CUSTOMER_PER_HOUR: "1000000",
        LOG_LEVEL: "error",
      },
    });
    await shop.sql`
      update shop_settings set currency = ${currency}, payment_methods = ${shop.sql.json(ALL_METHODS)}`;
    if (without === "cart-index") await shop.sql`drop index payments_one_unfailed_per_cart`;
    const clocks = CLOCK_SKEWS_MS.map(skewedClock);
    const servers: AppServer[] = await Promise.all(clocks.map((env) => shop.addServer({ env })));
    return {
      postgres,
      shop,
      servers,
      without,
      /** A server keeps its address and its clock when it restarts. */
      restartServer: (port: number) =>
        shop.addServer({ port, env: clocks[servers.findIndex((it) => it.port === port)] }),
      urls: servers.map(({ url }) => url),
      close: () => shop.close().finally(postgres.stop),
    };
  } catch (error) {
    await postgres.stop();
    throw error;
  }
}
