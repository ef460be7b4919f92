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
  const { orders } = await (await createPageCaller()).orders.list({});
  return <Checkout cardForm={cardForm} purchases={recentPurchases(orders, Date.now())} />;
}
