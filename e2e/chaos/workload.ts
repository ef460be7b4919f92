import type { Shop } from "../support/shop";
import type { Browsers } from "./browser/browsers";
import type { Testimony } from "./browser/testimony";
import type { Failovers } from "./faults/failovers";
import type { Network } from "./faults/network";
import type { WebhookFaults } from "./faults/webhooks";
import type { Menu } from "./means";
import type { Random } from "./random";
import type { Counts, Tally } from "./tally";

/** For each check, a description of every case that breaks it. */
export type Violations = Record<string, string[]>;

export interface Surroundings {
  checkouts: number;
  shop: Shop;
  menu: Menu;
  network: Network;
  failovers: Failovers;
  webhooks: WebhookFaults;
  random: Random;
  tally: Tally;
}

export interface Stage extends Surroundings {
  browsers: Browsers;
  /** What customers were told of their payments, whichever workload made them. */
  testimony: Testimony;
}

export interface Elapsed {
  /** Until then only a card's window has passed, and a redirect or a debit may still be open. */
  areLongWaitsOver: boolean;
}

/** One kind of operation: the people who do it, and the promises made to them. */
export interface Workload {
  /** Called once for each of the run's checkouts, many at a time. Must end by itself. */
  act(turn: number): Promise<void>;
  /** Called after the last turn, while the network is still faulty. */
  finish?(): Promise<void>;
  /** Describes each operation that should reach a final state by itself, and has not. */
  listUnresolved(time: Elapsed): Promise<string[]>;
  /** Called once nothing more resolves by itself, for what only a person can decide. */
  decide?(): Promise<void>;
  /** Called once the faults have stopped and nothing more resolves. */
  judge(): Promise<{ outcomes: Counts; violations: Violations }>;
}
