import { Notice } from "@/app/_components/notice";
import { useMoney } from "@/app/_hooks/use-shop";
import { LocalTime } from "@/app/orders/local-time";
import { rulesOf } from "@/lib/payment-methods";
import type { OrderDetails } from "../../_lib/types";
import { counted } from "../../_lib/words";

/** What the payment's method means for a refund. It stays in view while the refund is confirmed. */
export function RefundRules({ details }: { details: OrderDetails }) {
  const { returnableUntil, unauthorizedUntil } = details.refundWindows;
  return (
    <div className="space-y-3 not-empty:mb-4">
      {(returnableUntil || unauthorizedUntil) && (
        <Notice tone="problem" title="This refund could be paid twice">
          The customer can have their bank return this debit
          {returnableUntil && (
            <>
              {" "}
              until about <LocalTime iso={returnableUntil} />
              {unauthorizedUntil && ", or"}
            </>
          )}
          {unauthorizedUntil && (
            <>
              {" "}
              until about <LocalTime iso={unauthorizedUntil} /> if they say that they never
              authorized it
            </>
          )}
          . A refund does not prevent that, and neither does store credit. A return cannot be
          appealed.
        </Notice>
      )}
      <Limits details={details} />
    </div>
  );
}

function Limits({
  details: { order, payment, refundSums, refundWindows },
}: {
  details: OrderDetails;
}) {
  const money = useMoney();
  const { daysLeft } = refundWindows;
  const { name, refundDays, isRefundedOnlyInFull } = rulesOf(payment.method);
  if (daysLeft === null || refundSums.refundableToCard === 0) return null;
  const canGetCredit = order.kind !== "top_up" && order.hasAccount && order.isInShopCurrency;
  const instead = canGetCredit ? "give store credit" : "repay the customer in another way";
  if (daysLeft === 0) {
    return (
      <p>
        The {refundDays} days in which {name} takes a refund are over, so {instead}.
      </p>
    );
  }
  return (
    <p>
      {name} takes a refund for {counted(daysLeft, "more day")}
      {isRefundedOnlyInFull &&
        `, and only of the whole ${money(payment.amount, order.currency)}. For a part, ${instead}`}
      .
    </p>
  );
}
