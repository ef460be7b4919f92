import type { MouseEvent } from "react";
import { AttemptStatus } from "@/app/_components/attempt-status";
import { Notice } from "@/app/_components/notice";
import { useMoney } from "@/app/_hooks/use-money";
import { Section } from "../../_components/section";
import { RefundForm } from "./refund-form";
import type { LiveOrder } from "./use-order";
import { useRefund } from "./use-refund";

/** These buttons take the Refund button's place, and must not catch the rest of a double click. */
const onFirstClick = (act: () => void) => (event: MouseEvent) => event.detail <= 1 && act();

export function RefundPanel({ live }: { live: LiveOrder }) {
  const money = useMoney();
  const { attempt, notice, hasChanged, acceptChange, startAnother, submit } = useRefund(live);
  const { order, payment, refundSums } = live.details;
  const show = (amount: number) => money(amount, order.currency);
  const canRefund = refundSums.refundable > 0 && !payment.isDisputed;
  const { answer } = attempt;
  const view = answer ? "done" : hasChanged ? "changed" : "form";

  return (
    <Section
      title="Refund"
      detail={`${show(refundSums.reserved)} refunded or on its way, ${show(refundSums.refundable)} left.`}
    >
      <div aria-live="polite">
        {answer && (
          <Notice
            tone="good"
            title={
              "isAtStripe" in answer ? "Stripe has accepted the refund" : "The refund was made"
            }
          >
            {"isAtStripe" in answer && "It is pending there, and needs nothing more from you."}
          </Notice>
        )}
        {view === "changed" && !notice && (
          <Notice tone="problem" title="The refunded total has changed">
            It is now {show(refundSums.reserved)}. Read this order's refunds before you make
            another.
          </Notice>
        )}
      </div>
      {view === "form" && canRefund && (
        <RefundForm details={live.details} canSubmit={attempt.canStart} onSubmit={submit} />
      )}
      {view === "form" && payment.isDisputed && (
        <p>The bank has taken this payment back in a dispute, so it cannot be refunded.</p>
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
