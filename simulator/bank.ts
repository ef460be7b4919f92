import { setTimeout as sleep } from "node:timers/promises";
import type Stripe from "stripe";
import { cardThatPaid } from "./api/charges";
import { openDispute } from "./api/disputes";
import type { Context } from "./api/events";
import { retrieveRefund, settleRefund } from "./api/refunds";
import { type Account, intentIdOf } from "./state/account";

type Step = (context: Context) => unknown;

/**
 * Plays the bank behind the test cards that settle a refund or open a dispute later. What is
 * still to come is read from the account, so a restart needs no saved timers.
 */
export function startBank(
  account: Account,
  change: (step: Step) => void,
  laterMs: number,
  closed: AbortSignal,
): void {
  function schedule(dueStep: () => Step | undefined): void {
    if (!dueStep()) return;
    sleep(laterMs, undefined, { signal: closed }).then(
      () => {
        // Asked again, since a control may have got there first.
        const step = dueStep();
        if (step) change(step);
      },
      () => {},
    );
  }
  const watchPayment = (intentId: string) => schedule(() => dueDispute(account, intentId));
  const watchRefund = ({ id }: Stripe.Refund) => schedule(() => dueSettlement(account, id));

  for (const charge of account.charges.all) watchPayment(charge.intentId);
  for (const refund of account.refunds.all) watchRefund(refund);
  account.onEvent((event) => {
    if (event.type === "payment_intent.succeeded") watchPayment(event.data.object.id);
    if (event.type === "refund.created") watchRefund(event.data.object);
  });
}

function dueDispute(account: Account, intentId: string): Step | undefined {
  if (cardThatPaid(account, intentId).later !== "dispute_opens") return undefined;
  if (account.disputes.group(intentId).all.length > 0) return undefined;
  return (context) => openDispute(context, intentId);
}

function dueSettlement(account: Account, refundId: string): Step | undefined {
  const refund = retrieveRefund(account, refundId);
  if (refund.status === "pending") return (context) => settleRefund(context, refundId, "succeeded");
  const bounces = cardThatPaid(account, intentIdOf(refund)).later === "refund_fails";
  if (!bounces || refund.status === "failed") return undefined;
  return (context) => settleRefund(context, refundId, "failed");
}
