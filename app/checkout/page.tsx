import type { Metadata } from "next";
import { connection } from "next/server";
import { loadReminders } from "@/app/_lib/dev-tools";
import { getCart } from "@/app/_lib/page-data";
import { getServices } from "@/server/services";
import { createPageCaller } from "@/server/trpc/page-caller";
import { Checkout } from "./checkout";
import { recentPurchases } from "./repeat-purchase";

export const metadata: Metadata = { title: "Checkout" };

export default async function CheckoutPage() {
  await connection();
  const { cardForm } = (await getServices()).config;
  const caller = await createPageCaller();
  const [account, { id: cartId, payment }] = await Promise.all([caller.account.get(), getCart()]);
  const [{ orders }, wallet, quote, liveOrder] = await Promise.all([
    caller.orders.list({}),
    account && caller.wallet.get(),
    cartId ? caller.checkout.quote({ cartId }) : null,
    payment?.status === "pending" ? caller.orders.get({ orderId: payment.orderId }) : null,
  ]);
  return (
    <Checkout
      email={account?.email}
      balance={wallet?.balance ?? null}
      quote={cartId && quote ? { cartId, quote } : null}
      liveOrder={liveOrder}
      countries={quote && quote.needs !== "nothing" ? await caller.shop.countries() : undefined}
      cardForm={cardForm}
      note={(await loadReminders())?.checkoutNote()}
      purchases={recentPurchases(orders, Date.now())}
    />
  );
}
