import type { Shop } from "@/e2e/support/shop";

/** A typical call to Stripe, as the simulator plays it. */
export const STRIPE_LATENCY_MS = 300;

export type Figure = {
  name: string;
  value: number;
  unit: "×" | " MB";
  /** The highest value that meets the target. A figure without one is for information. */
  limit?: number;
  /** What the value was worked out from. */
  detail: string;
};

export type Scenario = {
  /** Selects it on the command line. */
  name: string;
  servers: number;
  /** Gets a shop of its own, whose simulator starts with no latency. */
  run(shop: Shop): Promise<Figure[]>;
};
