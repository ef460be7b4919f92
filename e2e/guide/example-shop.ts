import { createRequire } from "node:module";
import type { TRPCRouterRecord } from "@trpc/server";
import { eq, sql } from "drizzle-orm";
import type { Provider } from "@/docs/examples/provider";
import { createExampleRouter } from "@/docs/examples/router";
import { balances, messages } from "@/docs/examples/schema";
import { bookings } from "@/docs/examples/shop/server/bookings/router";
import { slots } from "@/docs/examples/shop/server/bookings/schema";
import { waitlist } from "@/docs/examples/shop/server/waitlist/router";
import { waitlistEntries } from "@/docs/examples/shop/server/waitlist/schema";
import { router } from "@/server/trpc/procedures";
import { appRouter } from "@/server/trpc/router";
import { startBackend } from "../support/backend";

// Its ES module build cannot be imported.
const kit: typeof import("drizzle-kit/api") = createRequire(import.meta.url)("drizzle-kit/api");

const unused = () => Promise.reject(new Error("This test sends no text"));

export function examplesWith(provider: Provider = { send: unused, has: unused }) {
  const { credits, texts } = createExampleRouter(provider)._def.record;
  return { credits, texts, bookings, waitlist };
}

interface Options {
  provider?: Provider;
  routes?: TRPCRouterRecord;
  postgresUrl?: string;
}

/**
 * A backend that serves the guide's examples beside the shop, with their tables as `db:generate`
 * would make them. They replace any that a shop has under the same names, having followed the guide.
 */
export async function startExampleShop({ provider, routes, postgresUrl }: Options = {}) {
  const backend = await startBackend({
    router: router({ ...appRouter._def.record, ...examplesWith(provider), ...routes }),
    // No heartbeat comes within a test, so a lease that a test ends stays ended.
    env: { IDEMPOTENCY_LEASE_MS: "60000" },
    postgresUrl,
  });
  const { db } = backend.services;
  const schema = { balances, messages, slots, waitlistEntries };
  await db.execute(sql`drop table if exists ${sql.join(Object.values(schema), sql`, `)} cascade`);
  const tables = kit.generateDrizzleJson(schema, undefined, undefined, "snake_case");
  for (const statement of await kit.generateMigration(kit.generateDrizzleJson({}), tables)) {
    await db.execute(sql.raw(statement));
  }

  let slotCount = 0;
  return {
    ...backend,
    /** Gives credits to the account of a cookie, and returns a way to read what is left of them. */
    async grant(cookie: string, credits: number) {
      const customer = await backend.services.visitorOf(new Headers({ cookie })).findCustomer();
      if (!customer) throw new Error("Nobody is signed in");
      await db.insert(balances).values({ customerId: customer.id, credits });
      const isTheirs = eq(balances.customerId, customer.id);
      return async () => (await db.select().from(balances).where(isTheirs))[0]?.credits;
    },
    async addSlot(id = `slot-${++slotCount}`) {
      const slot = { id, name: `Lesson in ${id}`, price: 4500 };
      await db.insert(slots).values(slot);
      return slot;
    },
  };
}
