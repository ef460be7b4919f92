import { unescape as decode } from "node:querystring";
import type { QueueLimits } from "./fair-queue";

const usual = { places: 1_000, maxWaitMs: 10_000 };

/**
 * Each kind of work has its own queue, so a payment waits behind nothing but payments. The others
 * get so few turns that they leave it a share of the event loop and of the pool.
 */
export const KINDS = {
  // Short turns, because these two spend most of their time waiting for Stripe or for a duplicate.
  payments: { ...usual, turns: 24, turnMs: 100, runningPerNetwork: 250 },
  writes: { ...usual, turns: 6, turnMs: 100, runningPerNetwork: 250 },
  reads: { ...usual, turns: 6, turnMs: 250, runningPerNetwork: 50 },
  webhooks: { ...usual, turns: 4, turnMs: 250, runningPerNetwork: 50 },
  files: { ...usual, turns: 4, turnMs: 100, runningPerNetwork: 50 },
  pages: { ...usual, turns: 2, turnMs: 100, runningPerNetwork: 20 },
  // An answer can be megabytes, and stays in memory until the client has read it.
  lists: { ...usual, turns: 1, turnMs: 250, runningPerNetwork: 4 },
  exports: { ...usual, places: 40, turns: 2, turnMs: 1_000, runningPerNetwork: 4 },
  passwords: { places: 128, maxWaitMs: 20_000, turns: 2, turnMs: 500, runningPerNetwork: 8 },
} satisfies Record<string, QueueLimits>;

export type Kind = keyof typeof KINDS;

/** Health checks skip the queues, so that a busy instance still answers its load balancer. */
const PROBE = /^\/api\/health(\/live)?(\?|$)/;

/** Matched against the method and the path. The first that fits decides. */
const RULES: [RegExp, Kind][] = [
  [/^post \/api\/trpc\/(checkout\.(pay|headstart)|wallet\.topup|payments\.\w+)$/, "payments"],
  [/^post \/api\/v1\/(payments|wallet\/top-ups)\b/, "payments"],
  [/^post \/api\/(auth\/(?!sign-out$)|v1\/(accounts|sessions)\b)/, "passwords"],
  [/^post \/api\/webhooks\//, "webhooks"],
  // A comma makes a batch.
  [/^\w+ \/api\/(trpc\/.*(,|catalog\.list)|v1\/(products|openapi\.json)\b)/s, "lists"],
  [/^\w+ \/api\/admin\/(export|pictures)\//, "exports"],
  [/^\w+ \/(api\/pictures\/|_next\/static\/|icon\.svg$)/, "files"],
  [/^(get|head) \/api\//, "reads"],
  [/^\w+ \/api\//, "writes"],
];

/** Normalizes the path, so that another spelling cannot put costly work in a cheaper queue. */
export function pathOf(target: string): string {
  const base = "http://localhost";
  const path = URL.canParse(target, base) ? new URL(target, base).pathname : "/";
  return decode(path).replace(/\/+/g, "/").toLowerCase();
}

/** Undefined for a request that never waits. */
export function kindOf(method: string, target: string): Kind | undefined {
  if (PROBE.test(target)) return undefined;
  const line = `${method.toLowerCase()} ${pathOf(target)}`;
  return RULES.find(([pattern]) => pattern.test(line))?.[1] ?? "pages";
}
