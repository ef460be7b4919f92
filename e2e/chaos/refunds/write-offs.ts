import { REFUND_RESEND_WINDOW_MS } from "@/server/payments/refunds/next-step";
import type { Shop } from "../../support/shop";
import { passTime } from "../../support/time";
import { waitFor } from "../../support/wait-for";
import type { Books } from "../books";

const ALARM_TIMEOUT_MS = 30_000;
/** What Stripe stores under a key and repeats. After a resend, neither proves anything. */
const STORED_ERRORS = [400, 500];

/** The pending refunds that Stripe does not have, and whose every resend gets a stored error. */
export function listUnknowable({ simulator }: Shop, { refundRows, refunds }: Books): string[] {
  const made = new Set(refunds.map((refund) => refund.metadata?.refund_id));
  const lastStatusUnder = new Map(
    simulator.requests().map((call) => [call.idempotencyKey, call.status]),
  );
  return refundRows
    .filter(({ id, status }) => status === "pending" && !made.has(id))
    .filter(({ id }) => STORED_ERRORS.includes(lastStatusUnder.get(`refund_${id}`) ?? 0))
    .map(({ id }) => id);
}

/** Lets the time for resending run out, and lists the refunds that the shop then puts to staff. */
export async function awaitReferrals(
  { sql, simulator }: Shop,
  expected: string[],
): Promise<string[]> {
  await passTime(sql, simulator, REFUND_RESEND_WINDOW_MS);
  let referred: string[] = [];
  async function areAllReferred(): Promise<boolean> {
    const rows = await sql`select subject from alarms where kind = 'refund_unknown'`;
    referred = rows.map((row) => row.subject);
    return expected.every((id) => referred.includes(id));
  }
  // One that is never referred stays pending, and is reported as unresolved.
  await waitFor("refunds to go to staff", areAllReferred, ALARM_TIMEOUT_MS).catch(() => {});
  return referred;
}
