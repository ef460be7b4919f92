import { useRouter } from "next/navigation";
import { useEffect, useLayoutEffect, useState } from "react";
import type { Inputs, Order, Outputs, Quote } from "@/app/_lib/api";
import { Receipt } from "./[id]/receipt";

/** A final answer, the request that got it, and the quote whose digest that request carried. */
interface Sale {
  answer: Outputs["checkout"]["pay"];
  request: Pick<Inputs["checkout"]["pay"], "email" | "address" | "credit">;
  quote: Quote;
}

/** The receipt from what the checkout knows already. It then reads the order, for its downloads. */
export function EarlyReceipt({ path, ...sale }: Sale & { path: string }) {
  const router = useRouter();
  const [initial] = useState(() => orderOf(sale));
  const [hasRead, setHasRead] = useState(false);
  const isLeaving = useIsLeaving();

  useLayoutEffect(() => {
    // Replaced, so that Back does not return to the checkout, and at once, so that a reload works.
    history.replaceState(null, "", path);
    scrollTo(0, 0);
  }, [path]);
  // The router still has the checkout at this address. A navigation that fails ends on the
  // browser's error page, so it waits for the order, which proves that the shop can be reached.
  useEffect(() => {
    if (hasRead && !isLeaving) router.replace(path, { scroll: false });
  }, [hasRead, isLeaving, path, router]);

  return <Receipt initial={initial} onRead={() => setHasRead(true)} />;
}

/** Whether a link has begun a navigation, which a later one would cancel. */
function useIsLeaving(): boolean {
  const [isLeaving, setIsLeaving] = useState(false);
  useEffect(() => {
    const notice = (event: MouseEvent) => event.defaultPrevented && setIsLeaving(true);
    addEventListener("click", notice);
    return () => removeEventListener("click", notice);
  }, []);
  return isLeaving;
}

function orderOf({ answer, request, quote }: Sale): Order {
  const { subtotal, discount, discountCode, shipping, tax, isTaxIncluded, total, currency } = quote;
  const { email, address = null, credit = 0 } = request;
  const isProcessing = answer.status === "processing";
  const unitsToShip = quote.lines.reduce(
    (sum, line) => sum + (line.requiresShipping ? line.quantity : 0),
    0,
  );
  return {
    ...{ subtotal, discount, discountCode, shipping, tax, isTaxIncluded, total, currency },
    ...{ id: answer.orderId, kind: "purchase", email, address, isProcessing },
    status: isProcessing ? "pending" : "paid",
    method: answer.method ?? null,
    createdAt: new Date().toISOString(),
    lines: quote.lines.map((line) => ({ ...line, calledOff: 0, shipped: 0, returned: 0 })),
    shippingName: quote.shippingRate?.name ?? null,
    requiresShipping: unitsToShip > 0,
    unitsToShip: isProcessing ? 0 : unitsToShip,
    cardAmount: total - credit,
    creditAmount: credit,
    ...{ downloads: [], parcels: [], refunds: [], refunded: 0, refunding: 0, chargedBack: 0 },
    ...{ needsCustomer: false, isCanceledByShop: false, shippedAt: null, failureMessage: null },
  };
}
