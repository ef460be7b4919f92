import { compareHousekeeping, seconds } from "../scale/housekeeping";
import { count, type OldShop, startOldShop } from "../scale/old-shop";
import { compareRequests } from "../scale/requests";
import type { Figure, Scenario } from "../scenario";

const ORDERS = Number(process.env.BENCH_ORDERS ?? 1_000_000);

/** What a long past costs. It is one scenario so that the million orders are loaded once. */
export const scale: Scenario = {
  name: "scale",
  async run(postgresUrl) {
    const started: OldShop[] = [];
    async function start(orders: number): Promise<OldShop> {
      console.log(`Loading ${count(orders)} orders`);
      const old = await startOldShop(postgresUrl, orders);
      started.push(old);
      console.log(`Migrated them in ${seconds(old.migrationMs)}`);
      return old;
    }

    try {
      const small = await start(1_000);
      const medium = await start(ORDERS / 10);
      const large = await start(ORDERS);
      console.log("Timing every procedure and page");
      const requests = await compareRequests(small, large);
      console.log("Timing the audit, the exports and pruning");
      // The probes have added to the first small shop's orders.
      const housekeeping = await compareHousekeeping(await start(1_000), medium, large);
      return [...requests, ...housekeeping, compareMigrations(medium, large)];
    } finally {
      await Promise.all(started.map(({ shop }) => shop.close()));
    }
  },
};

function compareMigrations(medium: OldShop, large: OldShop): Figure {
  return {
    name: `Time of the migration from 0.3.0 for each order: ${count(large.orders)} / ${count(medium.orders)} orders`,
    value: large.migrationMs / large.orders / (medium.migrationMs / medium.orders),
    unit: "×",
    detail: `${seconds(large.migrationMs)} and ${seconds(medium.migrationMs)} in all`,
  };
}
