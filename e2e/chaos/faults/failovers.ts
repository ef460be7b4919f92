import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "../../support/wait-for";
import type { Cluster } from "../cluster";

/** The replica lags for at least this long, and until so many new payments have been charged. */
const MIN_LAG_MS = 1_500;
const MIN_CHARGES_LOST = 5;
const MAX_LAG_MS = 15_000;

export interface Failover {
  /** From 1. */
  number: number;
  /** How many of each Stripe had when the old primary stopped. */
  charges: number;
  refunds: number;
}

export type Failovers = ReturnType<typeof createFailovers>;

/** Failovers to a copy of the database, which lose every commit since it was taken. */
export function createFailovers({ postgres, shop: { simulator } }: Cluster) {
  const begun: Failover[] = [];
  let ended = 0;
  let isLagging = false;
  let copying: Promise<unknown> = Promise.resolve();

  async function lag(): Promise<void> {
    const known = simulator.intents().length;
    const countCharged = () =>
      simulator
        .intents()
        .slice(known)
        .filter((intent) => intent.status === "succeeded").length;
    await sleep(MIN_LAG_MS);
    // The last customers of a run may be too few.
    await waitFor("charges", () => countCharged() >= MIN_CHARGES_LOST, MAX_LAG_MS).catch(() => {});
  }

  return {
    /** Starts once `databaseIsUp`, which must also wait for the failover before it. */
    async failOver(databaseIsUp: Promise<void>): Promise<void> {
      const failover = { number: 0, charges: 0, refunds: 0 };
      const copied = databaseIsUp.then(() => {
        failover.number = begun.push(failover);
        return postgres.copy();
      });
      copying = copied.catch(() => {});
      const copy = await copied;
      isLagging = true;
      await lag();
      failover.charges = simulator.charges().length;
      failover.refunds = simulator.refunds().length;
      await copy.failOver();
      isLagging = false;
      ended += 1;
    },

    /** Whoever waits for this has what they did before remembered, and what they do next lost. */
    copied: () => copying,
    isLagging: () => isLagging,
    countEnded: () => ended,

    /** Call as a request leaves. Later, the result gives the failover that may lose its commits. */
    watch(): () => Failover | undefined {
      const next = ended;
      return () => begun[next];
    },
  };
}
