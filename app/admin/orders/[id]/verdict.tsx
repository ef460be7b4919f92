import { useMoney } from "@/app/_hooks/use-shop";
import { rulesOf } from "@/lib/payment-methods";
import { repaidTwice } from "@/lib/refund-rules";
import { OrderLink } from "../../_components/order-list";
import type { OrderDetails } from "../../_lib/types";
import { ChargeFinding } from "./charge-finding";
import { Finding } from "./finding";

/** Answers "was I charged twice?", and says what staff must know before they refund. */
export function Verdict({ details }: { details: OrderDetails }) {
  const money = useMoney();
  const { order, payment, lookalikes, refunds, refundSums } = details;
  const show = (amount: number) => money(amount, order.currency);
  const onItsWay = refundSums.reserved - refundSums.refunded;
  // A top-up's chargeback takes the credit back again, and an alarm says if it could not.
  const excess = order.kind === "top_up" ? 0 : repaidTwice(order);
  return (
    <div className="space-y-3">
      <ChargeFinding details={details} />
      {(order.status === "paid" || order.isProcessing) && lookalikes.length > 0 && (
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
          {rulesOf(payment.method).flow === "debit"
            ? "It returned the debit, which cannot be appealed. Nothing more is shipped or downloaded."
            : "The customer disputed this payment. Nothing is shipped or downloaded unless the dispute is won."}
        </Finding>
      )}
      {excess > 0 && (
        <Finding tone="problem" title="The customer has been repaid twice">
          With the {show(order.refunded)} that was refunded, they have got back {show(excess)} more
          than they paid.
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
