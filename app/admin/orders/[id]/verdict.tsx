import type { ReactNode } from "react";
import { TONES, type Tone } from "@/app/_components/badge";
import { Icon, type IconName } from "@/app/_components/icon";
import { useMoney } from "@/app/_hooks/use-shop";
import { OrderLink } from "../../_components/order-list";
import type { OrderDetails } from "../../_lib/types";
import { counted, REVIEW_REASONS, whyNotCharged } from "../../_lib/words";

const ICONS: Record<Tone, IconName> = {
  good: "check",
  quiet: "minus",
  waiting: "alert",
  problem: "alert",
};

function Finding({ tone, title, children }: { tone: Tone; title: string; children: ReactNode }) {
  return (
    <div className={`flex gap-3 rounded-2xl p-4 sm:p-5 ${TONES[tone]}`}>
      <Icon name={ICONS[tone]} className="mt-0.5 size-6" />
      <div className="min-w-0 space-y-1">
        <h2 className="text-lg font-semibold">{title}</h2>
        <p className="text-sm text-ink/85">{children}</p>
      </div>
    </div>
  );
}

/** Answers "was I charged twice?", and says what staff must know before they refund. */
export function Verdict({ details }: { details: OrderDetails }) {
  const money = useMoney();
  const { order, payment, lookalikes, refunds, refundSums } = details;
  const show = (amount: number) => money(amount, order.currency);
  const onItsWay = refundSums.reserved - refundSums.refunded;
  return (
    <div className="space-y-3">
      <Charge details={details} />
      {order.status === "paid" && lookalikes.length > 0 && (
        <Finding
          tone="waiting"
          title={`This customer also paid ${show(payment.amount)} separately`}
        >
          Their statement may look like a double charge. Within a day of this order they placed:
          {lookalikes.map(({ id }) => (
            <span key={id} className="ml-2 inline-block">
              <OrderLink id={id} />
            </span>
          ))}
        </Finding>
      )}
      {order.chargedBack > 0 && (
        <Finding tone="problem" title={`The bank has taken back ${show(order.chargedBack)}`}>
          The customer disputed this payment. Nothing is shipped or downloaded unless the dispute is
          won.
        </Finding>
      )}
      {onItsWay > 0 && (
        <Finding tone="waiting" title={`A refund of ${show(onItsWay)} is already on its way`}>
          {refunds.some((refund) => refund.isUnknown)
            ? "Stripe has not said whether it went through, and the shop keeps asking."
            : "Stripe has accepted it, and has yet to pay it out."}{" "}
          Its amount is reserved. Do not refund it again, here or in Stripe's dashboard.
        </Finding>
      )}
    </div>
  );
}

function Charge({ details }: { details: OrderDetails }) {
  const money = useMoney();
  const { order, payment, cartPayments, alarms, timeline, refundSums } = details;
  const show = (amount: number) => money(amount, order.currency);

  if (payment.status === "pending" && payment.reviewReason) {
    return (
      <Finding tone="problem" title="Charged, and waiting for your decision">
        {REVIEW_REASONS[payment.reviewReason]} The customer is told that the payment is being
        confirmed.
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
  if (payment.status === "pending") {
    return (
      <Finding tone="waiting" title="Not known yet">
        The payment is still being confirmed. It will end as one charge or as none.
      </Finding>
    );
  }
  if (payment.status === "failed") {
    const later = cartPayments.find((other) => other.status !== "failed");
    return (
      <Finding tone="quiet" title="Not charged">
        This try ended without a charge ({whyNotCharged(payment.cancelReason)}).{" "}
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
  const facts = [
    payment.creditAmount > 0 && `${show(payment.creditAmount)} was paid with store credit.`,
    repeats > 0 && `${counted(repeats, "repeated request")} moved no money.`,
    cartPayments.length > 0 &&
      `${counted(cartPayments.length, "earlier attempt")} at this cart ended without a charge.`,
    refundSums.refunded > 0 && `${show(refundSums.refunded)} has been refunded.`,
  ].filter(Boolean);
  const title =
    payment.amount > 0 ? `Charged once: ${show(payment.amount)}` : "No card was charged";
  return (
    <Finding tone="good" title={title}>
      {facts.join(" ") || "There was one payment for this order, and it went through."}
    </Finding>
  );
}
