import { AsyncResource } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { and, eq, gt, isNull, ne, notInArray, type SQL, sql } from "drizzle-orm";
import type { Database } from "../db/client";
import { inOrder, onlyRow } from "../db/sql";
import { Refusal, tooManyRequests } from "../refusal";
import { createNamedQueues } from "../runtime/concurrency";
import type { Config } from "../runtime/config";
import { needsCustomer, type Payment, payments } from "./schema";

const RECHECK_MS = 100;
const HOUR_AGO = sql`now() - interval '1 hour'`;

/** The allowance would be spent if the payments in flight all failed. They may well succeed. */
class TooManyInFlight extends Refusal {
  /** The customer or the network whose payments they are. */
  readonly owner: string;

  constructor(owner: string) {
    super("CONFLICT", "Several other payments are still in progress.", {
      reason: "too_many_in_flight",
      retryAfterSeconds: 1,
    });
    this.owner = owner;
  }
}

/**
 * Slows card testing, and is checked only for a payment that is new. It counts the payments' own
 * rows: they are shared by all instances, and record a failure whoever settled it. Call it last in
 * the transaction, since the network's other payments wait from here until the commit.
 */
export async function checkFailureLimit(
  tx: Database,
  { id, customerId, clientHash }: Payment,
  { failuresPerCustomer, failuresPerAddress }: Config["limits"],
): Promise<void> {
  const ofCustomer = eq(payments.customerId, customerId);
  const ofNetwork = eq(payments.clientHash, clientHash);
  const isMadeUp = eq(payments.cancelReason, "token_invalid");
  const inFlight = (...conditions: SQL[]) =>
    tx.$count(payments, and(isInFlight, ne(payments.id, id), ...conditions));
  // Each failure as the number of seconds for which it still counts, newest first.
  const failures = (...conditions: SQL[]) => sql<number[]>`to_json(array(
    select ceil(extract(epoch from ${payments.settledAt} - (${HOUR_AGO})))::int from ${payments}
    where ${and(isRecentFailure, ...conditions)} order by ${payments.settledAt} desc))`;

  // Two statements, so that the counts see what was committed while the locks were awaited.
  const [, rows] = await inOrder(
    tx,
    tx.select({ customer: lockOn(customerId), network: lockOn(clientHash) }).from(ONE_ROW),
    tx
      .select({
        ownFailures: failures(ofCustomer),
        ownMadeUp: failures(ofCustomer, isMadeUp),
        networkFailures: failures(ofNetwork, sql`not ${isMadeUp}`),
        networkMadeUp: failures(ofNetwork, isMadeUp),
        ownInFlight: inFlight(ofCustomer),
        ownChallenged: inFlight(ofCustomer, needsCustomer),
        networkInFlight: inFlight(ofNetwork, sql`not ${needsCustomer}`),
      })
      .from(ONE_ROW),
  );
  const counts = onlyRow(rows);
  const { ownFailures, ownMadeUp, networkFailures, networkMadeUp } = counts;

  // A limit is reached while there is a limit-th newest failure, and lifts when that ages out.
  const seconds = Math.max(
    ownFailures[failuresPerCustomer - 1] ?? 0,
    networkFailures[failuresPerAddress - 1] ?? 0,
    // Made-up tokens cost nothing to send, so they shut out only those who have sent one.
    Math.min(networkMadeUp[failuresPerAddress - 1] ?? 0, ownMadeUp[0] ?? 0),
  );
  if (seconds > 0) {
    throw tooManyRequests("Too many payments have failed. You have not been charged.", seconds);
  }
  if (ownFailures.length + counts.ownChallenged >= failuresPerCustomer) {
    throw tooManyRequests(
      "Finish or cancel the payments that are waiting for your bank. You have not been charged.",
      60,
    );
  }
  if (ownFailures.length + counts.ownInFlight >= failuresPerCustomer)
    throw new TooManyInFlight(customerId);
  if (networkFailures.length + counts.networkInFlight >= failuresPerAddress)
    throw new TooManyInFlight(clientHash);
}

const ONE_ROW = sql`(select) as one`;
const lockOn = (name: string) => sql`pg_advisory_xact_lock(hashtextextended(${name}, 0))`;

const isInFlight = and(
  sql`${payments.status} = 'pending'`,
  // Lets the customer's index skip their settled payments.
  isNull(payments.settledAt),
  gt(payments.amount, 0),
  isNull(payments.reviewReason),
);

const isRecentFailure = and(
  sql`${payments.status} = 'failed'`,
  notInArray(payments.cancelReason, ["provider_error", "canceled_by_shop", "refunded"]),
  gt(payments.settledAt, HOUR_AGO),
);

/**
 * Starts a payment again while too many others are in flight, for up to `waitMs`. Only the first in
 * each queue polls the database, and none holds a connection meanwhile.
 */
export function createInFlightWait(waitMs: number) {
  const queueOf = createNamedQueues(1);

  return async function whenAllowed<Started>(start: () => Promise<Started>): Promise<Started> {
    const deadline = performance.now() + waitMs;
    const tryStart = () =>
      start().catch((error) => (error instanceof TooManyInFlight ? error : Promise.reject(error)));

    const first = await tryStart();
    if (!(first instanceof TooManyInFlight)) return first;
    return queueOf(first.owner).add(
      AsyncResource.bind(async () => {
        while (performance.now() < deadline) {
          const started = await tryStart();
          if (!(started instanceof TooManyInFlight)) return started;
          await sleep(RECHECK_MS);
        }
        throw first;
      }),
    );
  };
}
