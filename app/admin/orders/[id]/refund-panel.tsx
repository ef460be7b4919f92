import { AttemptStatus } from "@/app/_components/attempt-status";
import { Notice } from "@/app/_components/notice";
import { useMoney } from "@/app/_hooks/use-shop";
import { explainRefundFailure } from "@/lib/refund-failures";
import { onFirstClick } from "../../_components/confirmation";
import { Section } from "../../_components/section";
import type { OrderRefund } from "../../_lib/types";
import { RefundForm } from "./refund-form";
import { RefundRules } from "./refund-rules";
import type { LiveOrder } from "./use-order";
import { useRefund } from "./use-refund";

/** The refund as it now stands, since the answer that reported it never changes. */
function Outcome({ refund, isAtStripe }: { refund?: OrderRefund; isAtStripe: boolean }) {
  if (refund?.status === "failed") {
    return (
      <Notice tone="problem" title="The refund failed">
        {explainRefundFailure(refund.failureReason)}
      </Notice>
    );
  }
  if (refund?.status === "succeeded" || !isAtStripe) {
    return <Notice tone="good" title="The refund was made" />;
  }
  return (
    <Notice tone="waiting" title="Stripe has accepted the refund">
      It is pending there, and needs nothing more from you.
    </Notice>
  );
}

export function RefundPanel({ live }: { live: LiveOrder }) {
  const money = useMoney();
  const { attempt, notice, hasChanged, acceptChange, startAnother, submit } = useRefund(live);
  const { order, lines, refunds, refundSums } = live.details;
  const show = (amount: number) => money(amount, order.currency);
  const isChargedBack = order.chargedBack > 0;
  const hasUnitsLeft = lines.some((line) => line.refundedUnits < line.quantity);
  // A free order has no money to refund, but some of its units can be called off.
  const canRefund = (order.total > 0 ? refundSums.refundable > 0 : hasUnitsLeft) && !isChargedBack;
  const { answer } = attempt;
  const view = answer ? "done" : hasChanged ? "changed" : "form";

  return (
    <Section
      title="Refund"
      detail={`${show(refundSums.reserved)} refunded or on its way, ${show(refundSums.refundable)} left.`}
    >
      <div aria-live="polite">
        {answer && (
          <Outcome
            refund={refunds.find((it) => it.id === answer.refundId)}
            isAtStripe={"isAtStripe" in answer}
          />
        )}
        {view === "changed" && !notice && (
          <Notice tone="problem" title="The refunded total has changed">
            It is now {show(refundSums.reserved)}. Read this order's refunds before you make
            another.
          </Notice>
        )}
      </div>
      {view === "form" && canRefund && (
        <>
          <RefundRules details={live.details} />
          <RefundForm details={live.details} canSubmit={attempt.canStart} onSubmit={submit} />
        </>
      )}
      {view === "form" && isChargedBack && (
        <p>The bank has taken this payment back, so it cannot be refunded.</p>
      )}
      <AttemptStatus
        cancel={attempt.cancel}
        cancelLabel={attempt.cancelLabel}
        notice={notice}
        canCancel={false}
      />
      {view !== "form" && canRefund && (
        <button
          type="button"
          onClick={onFirstClick(view === "done" ? startAnother : acceptChange)}
          className="button-quiet mt-4 w-full"
        >
          Make another refund
        </button>
      )}
    </Section>
  );
}
