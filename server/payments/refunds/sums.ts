import type { Payment, Refund } from "../schema";

type Amounts = Pick<Refund, "status" | "cardAmount" | "creditAmount" | "succeededAt">;

const sum = (refunds: Amounts[], part: (refund: Amounts) => number) =>
  refunds.reduce((total, refund) => total + part(refund), 0);

/** Credit that was given stays given when the card part fails days later: it may be spent by then. */
const returned = (it: Amounts) =>
  (it.status === "succeeded" ? it.cardAmount : 0) + (it.succeededAt ? it.creditAmount : 0);

export function refundSums(payment: Pick<Payment, "amount" | "creditAmount">, refunds: Amounts[]) {
  const refunded = sum(refunds, returned);
  const pending = sum(refunds, (it) =>
    it.status === "pending" ? it.cardAmount + it.creditAmount : 0,
  );
  const toCard = sum(refunds, (it) => (it.status === "failed" ? 0 : it.cardAmount));
  return {
    refunded,
    /** Refunded, or on its way. */
    reserved: refunded + pending,
    refundable: Math.max(payment.amount + payment.creditAmount - refunded - pending, 0),
    refundableToCard: Math.max(payment.amount - toCard, 0),
  };
}
