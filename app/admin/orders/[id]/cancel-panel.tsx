import { useEffect, useState } from "react";
import { AttemptStatus } from "@/app/_components/attempt-status";
import { useIdempotentMutation } from "@/app/_hooks/use-idempotent-mutation";
import { api } from "@/app/_lib/client";
import { ActionButton } from "../../_components/actions";
import { Confirmation } from "../../_components/confirmation";
import { Section } from "../../_components/section";
import type { OrderPayment } from "../../_lib/types";
import type { LiveOrder } from "./use-order";

function describeCancel({ status, waitsUntil }: OrderPayment): string {
  if (status === "succeeded") return "The customer is told by mail. Its stock goes back on sale.";
  if (status === "processing") {
    return "Stripe can stop a debit only for a short while, if at all. If it does, the customer is told by mail and the stock goes back on sale. If not, nothing changes.";
  }
  const stop = "Its payment is stopped, if Stripe still can. Its stock goes back on sale.";
  return waitsUntil
    ? `${stop} A customer who approves it all the same may be debited, and repaid days later.`
    : stop;
}

/** For an order that has taken no money, or whose charge is under review. It stays while an attempt is running or has failed. */
export function CancelPanel({ live }: { live: LiveOrder }) {
  const { order, payment, parcels } = live.details;
  const [isAsking, setIsAsking] = useState(false);
  const attempt = useIdempotentMutation({
    name: live.attemptName("cancel"),
    mutation: api.admin.cancelOrder,
  });
  const { answer, failure } = attempt;
  const { refresh } = live;
  useEffect(() => {
    if (answer || failure) refresh();
  }, [answer, failure, refresh]);

  const isFree = order.status === "paid" && order.total === 0 && parcels.length === 0;
  const canCancel = isFree || order.status === "pending";
  const isUnderReview = order.status === "pending" && payment.reviewReason !== null;
  const hasNews = attempt.isBusy || failure !== null;
  if (!canCancel && !hasNews) return null;
  return (
    <Section title={isUnderReview ? "Decide" : "Cancel"}>
      {isUnderReview && !isAsking && !attempt.isBusy && (
        <div className="mb-3">
          <ActionButton
            label="Accept as a paid order"
            question="Accept this charge? The customer gets a receipt and is owed the goods, even if they are out of stock."
            run={() => api.admin.acceptCharge.mutate({ orderId: order.id })}
          />
        </div>
      )}
      {canCancel && !isAsking && (
        <button
          type="button"
          disabled={!attempt.canStart}
          onClick={() => setIsAsking(true)}
          className="button-quiet w-full"
        >
          {isUnderReview ? "Refund and cancel" : "Cancel this order"}
        </button>
      )}
      {canCancel && isAsking && (
        <Confirmation
          question={isUnderReview ? "Refund this charge in full?" : "Cancel this order?"}
          label="Confirm the cancellation"
          onBack={() => setIsAsking(false)}
          onConfirm={() => {
            attempt.mutate({ orderId: order.id });
            setIsAsking(false);
          }}
        >
          {isUnderReview ? (
            <p>
              The order is canceled, the customer is told by mail, and can pay for the cart again.
            </p>
          ) : (
            <p>{describeCancel(payment)}</p>
          )}
        </Confirmation>
      )}
      <AttemptStatus {...attempt} notice={hasNews ? attempt.notice : null} />
    </Section>
  );
}
