import type { Metadata } from "next";
import { connection } from "next/server";
import { getServices } from "@/server/services";
import { createPageCaller } from "@/server/trpc/page-caller";
import { Checkout } from "./checkout";
import { recentPurchases } from "./repeat-purchase";

export const metadata: Metadata = { title: "Checkout" };

export default async function CheckoutPage() {
  await connection();
  const { cardForm } = (await getServices()).config;
  const caller = await createPageCaller();
  const account = await caller.account.get();
  const [{ orders }, wallet] = await Promise.all([
    caller.orders.list({}),
    account && caller.wallet.get(),
  ]);
  return (
    <Checkout
      email={account?.email}
      balance={wallet?.balance ?? null}
      cardForm={cardForm}
      purchases={recentPurchases(orders, Date.now())}
    />
  );
}
