import type { StripeRefund } from "../../stripe/refund";
import { advance, askStripe, type Setback, type Trigger } from "../advance";
import { raiseAlarm } from "../alarms";
import type { Clock } from "../clock";
import type { PaymentDependencies, RefundRecord } from "../dependencies";
import type { Payment, Refund } from "../schema";
import { nextRefundStep, type RefundKnowledge, type RefundStep } from "./next-step";
import { countSend, recordStripeRefunds, reloadRefund, settleUnsent } from "./transitions";

export function advanceRefund(
  deps: PaymentDependencies,
  payment: Payment,
  refund: Refund,
  trigger: Trigger,
  clock: Clock,
) {
  return advance<RefundKnowledge>(
    {
      step(known) {
        const step = nextRefundStep(known, clock());
        return step === "stop" ? undefined : perform(deps, payment, step, known);
      },
      reload: async () => ({ refund: await reloadRefund(deps.db, refund.id) }),
    },
    { refund },
    trigger,
  );
}

async function perform(
  deps: PaymentDependencies,
  payment: Payment,
  step: Exclude<RefundStep, "stop">,
  { refund, refusal }: RefundKnowledge,
): Promise<RefundKnowledge | Setback> {
  const reloaded = async (more?: Partial<RefundKnowledge>) => ({
    refund: await reloadRefund(deps.db, refund.id),
    ...more,
  });

  switch (step) {
    case "send": {
      const sent = await countSend(deps.db, refund);
      if (!sent) return reloaded();
      const { creditAmount, lines, restock, staffEmail } = sent;
      const record: RefundRecord = { creditAmount, lines, restock, staffEmail };
      const outcome = await askStripe(deps, payment.id, "refund", () =>
        deps.stripe.createRefund(refund.id, intentOf(payment), refund.cardAmount, record),
      );
      if (outcome.kind === "refused") return { refund: sent, refusal: outcome.error };
      if (outcome.kind !== "ok") return outcome.kind;
      await recordStripeRefunds(deps, payment, [outcome.value]);
      // A replay is the original reply, and the refund may have moved on since.
      return reloaded({ isLookedUp: !outcome.isReplay });
    }

    case "lookUp":
      return (await syncRefunds(deps, payment)) ?? reloaded({ isLookedUp: true, refusal });

    case "succeed":
      await settleUnsent(deps, payment, refund, { status: "succeeded" });
      return reloaded();

    case "fail": {
      const failureReason = refusal ? (refusal.code ?? "refused") : "never_sent";
      await settleUnsent(deps, payment, refund, { status: "failed", failureReason });
      return reloaded();
    }

    case "askStaff":
      await raiseAlarm(deps, {
        kind: "refund_unknown",
        subject: refund.id,
        paymentId: payment.id,
        message:
          "After 23 hours Stripe shows no trace of a refund that was sent. It will not be resent.",
      });
      return "blocked";
  }
}

/** Brings the payment's refunds into line with Stripe's, whoever made them. Undefined on success. */
export async function syncRefunds(
  deps: PaymentDependencies,
  payment: Payment,
): Promise<Setback | undefined> {
  const seen = await listStripeRefunds(deps, payment);
  if (!seen) return "unknown";
  await recordStripeRefunds(deps, payment, seen);
}

/** Oldest first. Undefined if Stripe could not be read. */
export async function listStripeRefunds(deps: PaymentDependencies, payment: Payment) {
  const seen: StripeRefund[] = [];
  let after: string | undefined;
  do {
    const page = await askStripe(deps, payment.id, "list_refunds", () =>
      deps.stripe.listRefunds(after, intentOf(payment)),
    );
    if (page.kind !== "ok") return undefined;
    seen.push(...page.value.items);
    after = page.value.next;
  } while (after);
  return seen.reverse();
}

function intentOf({ id, intentId }: Payment): string {
  if (!intentId) throw new Error(`Payment ${id} has no card charge to refund`);
  return intentId;
}
