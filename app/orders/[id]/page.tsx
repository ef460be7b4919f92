import type { Metadata } from "next";
import { connection } from "next/server";
import { notFoundIfRefused } from "@/app/_lib/not-found-if-refused";
import { createPageCaller } from "@/server/trpc/page-caller";
import { Receipt } from "./receipt";

export const metadata: Metadata = { title: "Your order" };

export default async function OrderPage({ params }: { params: Promise<{ id: string }> }) {
  await connection();
  const { id } = await params;
  const caller = await createPageCaller();
  return <Receipt initial={await caller.orders.get({ orderId: id }).catch(notFoundIfRefused)} />;
}
