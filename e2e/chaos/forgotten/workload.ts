import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { createStaff } from "../accounts";
import { readBooks } from "../books";
import { type Browser, inTime } from "../browser/browsers";
import { inLanes } from "../lanes";
import { listZeros } from "../tally";
import type { Stage, Workload } from "../workload";
import { withoutReturned } from "./returned";

/** Staff decide on their second look, so a customer who is still retrying usually comes first. */
const LOOK_INTERVAL_MS = 1_500;
/** A shorter run has too few forgotten charges to be sure of each ending. */
const CHECKOUTS_FOR_EVERY_ENDING = 1_000;

const DECISIONS = [
  ({ api }: Browser, orderId: string) => api.admin.acceptCharge.mutate({ orderId }, inTime()),
  ({ api }: Browser, orderId: string) =>
    api.admin.cancelOrder.mutate({ idempotencyKey: randomUUID(), orderId }, inTime()),
];

/**
 * Staff, who accept or refund forgotten charges all through the run. They know only what the console
 * lists, so a charge that it leaves out ends with no paid order, which the checkouts' checks count.
 */
export async function startForgottenCharges(stage: Stage): Promise<Workload> {
  const { shop, checkouts, random } = stage;
  const { asStaff } = await createStaff(stage, 1);
  const drawChoice = random.deck({ accept: 1, refund: 1 });
  let seen: string[] = [];
  let isOnDuty = true;

  /** The shop can refuse either decision, as for a dispute or for credit that is gone. */
  async function decide(browser: Browser, orderId: string): Promise<void> {
    for (const send of drawChoice() === "accept" ? DECISIONS : DECISIONS.toReversed()) {
      const isRefused = await send(browser, orderId).then(
        () => false,
        (error) => error.data?.httpStatus === 412,
      );
      if (!isRefused) return;
    }
  }

  async function look(browser: Browser): Promise<void> {
    const list = await browser.api.admin.attention.query(undefined, inTime()).catch(() => {});
    if (!list) return;
    const listed = list.charges.filter((it) => it.reviewReason === "forgotten").map(({ id }) => id);
    const due = listed.filter((id) => seen.includes(id));
    seen = listed;
    await inLanes(due, (orderId) => decide(browser, orderId));
  }

  const duty = (async () => {
    while (isOnDuty) {
      await asStaff("Staff, who look for forgotten charges", look);
      await sleep(LOOK_INTERVAL_MS, undefined, { ref: false });
    }
  })();

  return {
    act: async () => {},
    // Its payments are among those that the checkouts list. A return that has failed waits for staff,
    // and would count as stuck if they came only at the end.
    listUnresolved: () => repayFailedReturns(stage).then(() => []),

    async decide() {
      isOnDuty = false;
      await duty;
      await repayFailedReturns(stage);
    },

    async judge() {
      const [endings] = await shop.sql`
        select count(*) filter (where status = 'succeeded' and not is_accepted)::int as "of them adopted",
          count(*) filter (where status = 'succeeded' and is_accepted)::int as "of them accepted",
          count(*) filter (where cancel_reason = 'refunded')::int as "of them refunded"
        from payments p, lateral (select exists (select from timeline_entries
          where payment_id = p.id and event ->> 'kind' = 'staff_accept') as is_accepted) as staff
        where review_reason = 'forgotten'`;
      const { sales, charges } = await readBooks(shop);
      const charged = new Set(charges.map((it) => it.intentId));
      const found = {
        "forgotten charges": sales.filter((it) => it.isForgotten && charged.has(it.intentId ?? ""))
          .length,
      };
      const outcomes = { ...found, ...endings };
      const required = checkouts < CHECKOUTS_FOR_EVERY_ENDING ? found : outcomes;
      return { outcomes, violations: { "Failover outcomes never reached": listZeros(required) } };
    },
  };
}

/** If the refund that ended a forgotten charge fails, an alarm tells staff to repay it at Stripe. */
async function repayFailedReturns({ shop }: Stage): Promise<void> {
  const alarmed = await shop.sql`
    select p.intent_id from alarms a join payments p on p.id = a.payment_id
    where a.kind = 'refund_failed' and a.resolved_at is null and p.status = 'failed'`;
  if (alarmed.length === 0) return;
  for (const { intentId } of withoutReturned(await readBooks(shop)).charges) {
    if (alarmed.some((row) => row.intent_id === intentId))
      shop.simulator.refundInDashboard(intentId);
  }
}
