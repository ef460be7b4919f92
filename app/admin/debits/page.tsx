import type { Metadata } from "next";
import Link from "next/link";
import { notFoundIfRefused } from "@/app/_lib/page-data";
import { OrderList } from "../_components/order-list";
import { Section } from "../_components/section";
import { requireStaff } from "../_lib/staff";

export const metadata: Metadata = { title: "Processing debits" };

export default async function DebitsPage(props: { searchParams: Promise<{ cursor?: string }> }) {
  const { admin } = await requireStaff("/admin/debits");
  const { cursor } = await props.searchParams;
  const { orders, nextCursor } = await admin.debits({ cursor }).catch(notFoundIfRefused);
  return (
    <div className="space-y-6">
      <h1 className="title">Processing debits</h1>
      <Section
        title="Waiting for the bank, oldest first"
        detail="These hold their stock and need nothing from you. Do not ship them: each becomes a paid order when its money arrives, or is canceled if its debit fails."
      >
        {orders.length > 0 ? (
          <OrderList orders={orders} />
        ) : (
          <p className="text-muted">There are none.</p>
        )}
      </Section>
      {nextCursor && (
        <Link href={{ query: { cursor: nextCursor } }} className="button-quiet">
          Newer orders
        </Link>
      )}
    </div>
  );
}
