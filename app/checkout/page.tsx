import type { Metadata } from "next";
import { connection } from "next/server";
import type { Cart, OrderSummary } from "@/app/_lib/api";
import { loadReminders } from "@/app/_lib/dev-tools";
import { getCart } from "@/app/_lib/page-data";
import { rulesOf } from "@/lib/payment-methods";
import { getServices } from "@/server/services";
import { createPageCaller } from "@/server/trpc/page-caller";
import { Checkout } from "./checkout";
import { contentsOf, recentPurchases } from "./repeat-purchase";

export const metadata: Metadata = { title: "Checkout" };

export default async function CheckoutPage() {
  await connection();
  const { cardForm } = (await getServices()).config;
  const caller = await createPageCaller();
  const [account, { id: cartId, payment, lines }] = await Promise.all([
    caller.account.get(),
    getCart(),
  ]);
  const [{ orders }, wallet, quote, liveOrder] = await Promise.all([
    caller.orders.list({}),
    account && caller.wallet.get(),
    cartId ? caller.checkout.quote({ cartId }) : null,
    payment?.status === "pending" ? caller.orders.get({ orderId: payment.orderId }) : null,
  ]);
  const failedId = payment ? undefined : findFailedAtBank(orders, lines);
  return (
    <Checkout
      email={account?.email}
      balance={wallet?.balance ?? null}
      quote={cartId && quote ? { cartId, quote } : null}
      liveOrder={liveOrder}
      failedOrder={failedId ? await caller.orders.get({ orderId: failedId }) : null}
      countries={quote && quote.needs !== "nothing" ? await caller.shop.countries() : undefined}
      cardForm={cardForm}
      note={(await loadReminders())?.checkoutNote()}
      purchases={recentPurchases(orders, Date.now())}
    />
  );
}

/** The last order, if it was for these goods and failed away from the tab that has its draft. */
function findFailedAtBank([last]: OrderSummary[], lines: Cart["lines"]): string | undefined {
  const hasFailed = last?.status === "canceled" && rulesOf(last.method).flow !== "instant";
  return hasFailed && contentsOf(last.lines) === contentsOf(lines) ? last.id : undefined;
}
