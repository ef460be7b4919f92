import { Notice } from "@/app/_components/notice";
import { useMoney } from "@/app/_hooks/use-shop";
import { describeChanges } from "./changes";
import type { CheckoutState } from "./use-checkout";

const NOT_STARTED = "Your payment hasn't started, and you have not been charged.";

/** What the customer should know before they press Pay. */
export function PayNotices(checkout: CheckoutState) {
  const { pricing, liveOrder, isLocked } = checkout;
  const money = useMoney();
  const changes = !isLocked && describeChanges(pricing.shown, money);
  return (
    <>
      {liveOrder && checkout.hasOtherDetails(liveOrder.id, liveOrder) && (
        <div role="alert">
          <Notice tone="problem" title="Being paid in another tab, with other details">
            This page now shows that order. What you entered here has not been used.
          </Notice>
        </div>
      )}
      {changes && (
        <div role="alert">
          <Notice tone="problem" title={changes.title}>
            {changes.sentences.join(" ")}
          </Notice>
        </div>
      )}
      {!isLocked && <Obstacle {...checkout} />}
    </>
  );
}

/** Why Pay is blocked, or was when it was last pressed. */
function Obstacle(checkout: CheckoutState) {
  const notice = describeObstacle(checkout, useMoney());
  if (!notice) return null;
  return (
    <div role="alert">
      <Notice tone={notice.tone} title={notice.title}>
        {notice.detail}
      </Notice>
    </div>
  );
}

function describeObstacle(checkout: CheckoutState, money: ReturnType<typeof useMoney>) {
  const { pricing, bill, errors } = checkout;
  if (pricing.trouble && !pricing.trouble.fieldErrors) {
    const detail = `${pricing.trouble.message} We'll keep trying, and you can pay once we have it.`;
    return { tone: "waiting", title: "We couldn't work out your total", detail } as const;
  }
  if (checkout.hasShortage) {
    const detail = "Change the marked items under “Your order”, and then you can pay.";
    return { tone: "problem", title: "Part of your order isn't available", detail } as const;
  }
  if (!checkout.wasPressedEarly) return null;
  if (Object.values(errors).some(Boolean)) {
    return { tone: "problem", title: "Check the marked fields", detail: NOT_STARTED } as const;
  }
  if (checkout.isUpdating) {
    return { tone: "waiting", title: "We're updating your total", detail: NOT_STARTED } as const;
  }
  const title = `Your total is now ${money(bill.total, bill.currency)}`;
  return { tone: "good", title, detail: `${NOT_STARTED} Press the button again to pay.` } as const;
}
