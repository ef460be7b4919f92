import { setTimeout as sleep } from "node:timers/promises";
import { endVisit } from "../api/bank-visits";
import { meansThatPaid } from "../api/charges";
import { returnDebit, settleDebit } from "../api/debits";
import { openDispute } from "../api/disputes";
import type { Change, Context, Standing } from "../api/events";
import { settleRefund } from "../api/refunds";
import type { DebitFate } from "../api/test-accounts";
import type { Settings } from "../controls/settings";
import { type Account, intentIdOf } from "../state/account";

type Step = (context: Context) => unknown;

export type Bank = ReturnType<typeof startBank>;

/**
 * Plays the banks' part that comes later: settling debits and refunds, reporting approvals and
 * opening disputes. What is still to come is read from the account, so a restart needs no saved
 * timers.
 */
export function startBank(
  { account, settings }: Standing,
  change: Change,
  laterMs: number | null,
  closed: AbortSignal,
) {
  function schedule(dueStep: () => Step | undefined): void {
    if (laterMs === null || !dueStep()) return;
    sleep(laterMs, undefined, { signal: closed }).then(
      () => {
        // Asked again, since a control may have got there first.
        const step = dueStep();
        if (step) change(step);
      },
      () => {},
    );
  }
  const watchDebit = (id: string) => schedule(() => dueDebit(account, settings, id));
  const watchRefund = (id: string) => schedule(() => dueSettlement(account, id));
  const watchVisit = (id: string) => schedule(() => dueApproval(account, id));
  // The fate is taken as the debit succeeds, so that a later setting spares old payments.
  const watchPayment = (id: string, fate = settings.debitFate) =>
    schedule(() => dueDispute(account, id, fate));
  function watchDebits(): void {
    for (const { id } of account.intents.all) watchDebit(id);
  }

  watchDebits();
  for (const { intentId } of account.charges.all) watchPayment(intentId);
  for (const { id } of account.refunds.all) watchRefund(id);
  for (const { id } of account.attempts.all) watchVisit(id);
  account.onEvent((event) => {
    if (event.type === "payment_intent.processing") watchDebit(event.data.object.id);
    if (event.type === "payment_intent.succeeded") watchPayment(event.data.object.id);
    if (event.type === "refund.created") watchRefund(event.data.object.id);
  });
  return { watchVisit, watchDebits };
}

function dueDebit(account: Account, settings: Settings, id: string): Step | undefined {
  if (account.intents.get(id)?.status !== "processing") return undefined;
  const fate = settings.debitFate ?? meansThatPaid(account, id).fate;
  if (fate === "stays_processing") return undefined;
  return (context) => settleDebit(context, id, fate === "fails" ? "failed" : "succeeded");
}

function dueApproval(account: Account, attemptId: string): Step | undefined {
  const attempt = account.attempts.get(attemptId);
  if (attempt?.visit !== "approved") return undefined;
  return (context) => endVisit(context, attempt, "approve");
}

function dueDispute(account: Account, id: string, setFate: DebitFate | null): Step | undefined {
  if (!account.intents.get(id) || account.disputes.group(id).all.length > 0) return undefined;
  const { later, fate } = meansThatPaid(account, id);
  if (later === "dispute_opens") return (context) => openDispute(context, id);
  if (fate && (setFate ?? fate) === "is_returned") return (context) => returnDebit(context, id);
  return undefined;
}

function dueSettlement(account: Account, refundId: string): Step | undefined {
  const refund = account.refunds.get(refundId);
  if (!refund) return undefined;
  if (refund.status === "pending") return (context) => settleRefund(context, refundId, "succeeded");
  const bounces = meansThatPaid(account, intentIdOf(refund)).later === "refund_fails";
  if (!bounces || refund.status === "failed") return undefined;
  return (context) => settleRefund(context, refundId, "failed");
}
