import { useEffect, useState } from "react";
import { useIdempotentMutation } from "@/app/_hooks/use-idempotent-mutation";
import type { Inputs, Outputs } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import type { LiveOrder } from "./use-order";

type Input = Omit<Inputs["refunds"]["create"], "idempotencyKey">;
type Output = Outputs["refunds"]["abandon"];

export type RefundChoice = Pick<Input, "amount" | "destination" | "lines" | "restock">;

/** Stripe can take days over a refund that it has accepted, and that needs nothing more from here. */
function doneIfAccepted(answer: Output): Output {
  return answer.status === "pending" && answer.isAtStripe
    ? { ...answer, status: "succeeded" }
    : answer;
}

export function useRefund({ details, lookUp, refresh, attemptName, asStaff }: LiveOrder) {
  const { order, payment, refundSums } = details;
  const abandon = (idempotencyKey: string, signal: AbortSignal) =>
    api.refunds.abandon
      .mutate({ idempotencyKey, paymentId: payment.id }, asStaff(signal))
      .then(doneIfAccepted);
  const attempt = useIdempotentMutation<Input, Output>({
    name: attemptName("refund"),
    noun: "refund",
    lookUp,
    send: (request, signal) =>
      api.refunds.create.mutate(request, asStaff(signal)).then(doneIfAccepted),
    resume: abandon,
    abandon,
  });

  const { phase } = attempt;
  useEffect(() => {
    if (phase === "confirming" || phase === "succeeded") refresh();
  }, [phase, refresh]);

  // Polling can change the total unnoticed, so staff must acknowledge a new one.
  const [seenTotal, setSeenTotal] = useState(refundSums.reserved);
  const [readFailure, setReadFailure] = useState(attempt.failure);

  return {
    attempt,
    notice: attempt.failure && attempt.failure === readFailure ? null : attempt.notice,
    hasChanged: attempt.key === null && seenTotal !== refundSums.reserved,
    acceptChange() {
      setSeenTotal(refundSums.reserved);
      setReadFailure(attempt.failure);
    },
    startAnother() {
      setSeenTotal(refundSums.reserved);
      attempt.reset();
    },
    submit(choice: RefundChoice) {
      const input = { ...choice, paymentId: payment.id, expectedRefunded: refundSums.reserved };
      attempt.start({ subject: order.id, prepare: async () => input });
    },
  };
}
