import type { Shop } from "../support/shop";
import type { Network } from "./faults/network";
import type { WebhookFaults } from "./faults/webhooks";
import type { Random } from "./random";
import type { Counts, Tally } from "./tally";

/** For each check, a description of every case that breaks it. */
export type Violations = Record<string, string[]>;

export interface Stage {
  checkouts: number;
  shop: Shop;
  network: Network;
  webhooks: WebhookFaults;
  random: Random;
  tally: Tally;
}

/** One kind of operation: the people who do it, and the promises made to them. */
export interface Workload {
  /** Called once for each of the run's checkouts, many at a time. Must end by itself. */
  act(turn: number): Promise<void>;
  /** Describes each operation that has not reached a final state. */
  listUnresolved(): Promise<string[]>;
  /** Called once the faults have stopped and nothing more resolves. */
  judge(): Promise<{ outcomes: Counts; violations: Violations }>;
}
