import { useMoney } from "@/app/_hooks/use-shop";
import { LocalTime } from "@/app/orders/local-time";
import { rulesOf } from "@/lib/payment-methods";
import { OrderLink } from "../../_components/order-list";
import type { OrderDetails } from "../../_lib/types";
import { counted, REVIEW_REASONS, whyNotCharged } from "../../_lib/words";
import { Finding } from "./finding";

const warnOfDebit = (method: string | null) =>
  `If the customer approved it with ${rulesOf(method).name}, the money may have left their account. It comes back by itself within 7 working days, so do not repay it.`;

/** Whether the customer was charged for this order, and how often. */
export function ChargeFinding({ details }: { details: OrderDetails }) {
  const money = useMoney();
  const { order, payment, cartPayments, alarms, timeline, refundSums } = details;
  const show = (amount: number) => money(amount, order.currency);
  const { name, phrase, flow, businessDays } = rulesOf(payment.method);

  if (payment.status === "pending" && payment.reviewReason) {
    return (
      <Finding tone="problem" title="Charged, and waiting for your decision">
        {REVIEW_REASONS[payment.reviewReason]} The customer is told that the payment is being
        confirmed.
        {flow === "debit" &&
          " Its debit may still be on its way, and cannot be accepted until it has arrived."}
      </Finding>
    );
  }
  if (payment.cancelReason === "refunded") {
    return (
      <Finding tone="quiet" title="Charged once, and returned in full">
        The order was canceled, and is not in the books.
      </Finding>
    );
  }
  // This means that Stripe and the shop disagree, so the shop's own rows prove nothing.
  const doubt = alarms.find(({ kind }) => kind === "stray_charge");
  if (doubt) {
    return (
      <Finding tone="problem" title="Check this payment in Stripe's dashboard">
        {doubt.message}
      </Finding>
    );
  }
  if (payment.status === "processing" && payment.acceptedAt) {
    return (
      <Finding tone="waiting" title={`A debit of ${show(payment.amount)} is on its way`}>
        The bank accepted this {name} on <LocalTime iso={payment.acceptedAt} />, and the money is
        expected within {businessDays} business days of that. It can still fail, so{" "}
        {order.requiresShipping ? "do not ship yet" : "nothing is delivered yet"}. The customer need
        not pay again.
      </Finding>
    );
  }
  if (payment.waitsUntil) {
    return (
      <Finding tone="waiting" title={`Waiting for the customer at ${name}`}>
        They have until <LocalTime iso={payment.waitsUntil} /> to approve it, and then it is
        canceled. It will end as one charge or as none.
      </Finding>
    );
  }
  if (payment.status === "pending") {
    return (
      <Finding tone="waiting" title="Not known yet">
        The payment is still being confirmed. It will end as one charge or as none.
      </Finding>
    );
  }
  if (payment.status === "failed") {
    const why = whyNotCharged(payment.cancelReason);
    const later = cartPayments.find((other) => other.status !== "failed");
    return (
      <Finding tone="quiet" title={payment.isCanceledAtBank ? "Not paid" : "Not charged"}>
        {payment.isCanceledAtBank
          ? `The shop received nothing (${why}). ${warnOfDebit(payment.method)}`
          : `This try ended without a charge (${why}).`}{" "}
        {later && (
          <>
            The same cart {later.status === "succeeded" ? "was paid once" : "is being paid"} in{" "}
            <OrderLink id={later.orderId} />.
          </>
        )}
      </Finding>
    );
  }

  if (order.status === "canceled") {
    return (
      <Finding tone="quiet" title="Canceled">
        This order was free, and staff canceled it.
      </Finding>
    );
  }

  const repeats = timeline.filter(({ event }) => event.kind === "replay").length;
  const leftAtBank = cartPayments.find((it) => it.isCanceledAtBank);
  const facts = [
    payment.creditAmount > 0 && `${show(payment.creditAmount)} was paid with store credit.`,
    repeats > 0 && `${counted(repeats, "repeated request")} moved no money.`,
    cartPayments.length > 0 &&
      `${counted(cartPayments.length, "earlier attempt")} at this cart ended ${leftAtBank ? "unpaid" : "without a charge"}.`,
    leftAtBank && `One was canceled at the bank. ${warnOfDebit(leftAtBank.method)}`,
    refundSums.refunded > 0 && `${show(refundSums.refunded)} has been refunded.`,
  ].filter(Boolean);
  const title =
    payment.amount > 0 ? `Charged once: ${show(payment.amount)}` : "Nothing was charged";
  return (
    <Finding tone="good" title={title}>
      {facts.join(" ") ||
        `There was one payment for this order${payment.method ? `, ${phrase}` : ""}, and it went through.`}
    </Finding>
  );
}
