import type { Metadata } from "next";
import type { Order } from "@/app/_lib/api";
import { notFoundIfRefused } from "@/app/_lib/page-data";
import { createPageCaller } from "@/server/trpc/page-caller";
import { PaymentOutcome } from "./payment-outcome";

export const metadata: Metadata = {
  title: "Your payment",
  robots: { index: false },
  referrer: "no-referrer",
};

/** Where a bank sends the customer back, perhaps in a browser that has never seen the shop. */
export default async function PaymentPage({ params }: { params: Promise<{ token: string }> }) {
  const { token } = await params;
  const caller = await createPageCaller();
  const outcome = await caller.payments.afterReturn({ token }).catch(notFoundIfRefused);
  const order = outcome.orderId ? await caller.orders.get({ orderId: outcome.orderId }) : null;
  return <PaymentOutcome token={token} initial={outcome} formPath={order && formPathOf(order)} />;
}

function formPathOf({ kind, lines }: Order): string {
  return kind === "top_up" ? "/wallet" : (lines[0]?.page ?? "/checkout");
}
