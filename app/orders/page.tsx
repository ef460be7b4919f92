import type { Metadata } from "next";
import { connection } from "next/server";
import { notFoundIfRefused } from "@/app/_lib/page-data";
import { createPageCaller } from "@/server/trpc/page-caller";
import { OrderList } from "./order-list";

export const metadata: Metadata = { title: "Your orders" };

export default async function OrdersPage(props: { searchParams: Promise<{ cursor?: string }> }) {
  await connection();
  const { cursor } = await props.searchParams;
  const input = { cursor, withoutFailed: true };
  const initial = await (await createPageCaller()).orders.list(input).catch(notFoundIfRefused);
  return <OrderList key={cursor} input={input} initial={initial} />;
}
