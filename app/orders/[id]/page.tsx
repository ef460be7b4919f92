import type { Metadata } from "next";
import { connection } from "next/server";
import { notFoundIfRefused } from "@/app/_lib/page-data";
import { createPageCaller } from "@/server/trpc/page-caller";
import { Receipt } from "./receipt";

export const metadata: Metadata = { title: "Your order", robots: { index: false } };

export default async function OrderPage(props: {
  params: Promise<{ id: string }>;
  searchParams: Promise<{ token?: string }>;
}) {
  await connection();
  const [{ id }, { token }] = await Promise.all([props.params, props.searchParams]);
  const caller = await createPageCaller();
  const order = await caller.orders.get({ orderId: id, token }).catch(notFoundIfRefused);
  return <Receipt initial={order} token={token} />;
}
