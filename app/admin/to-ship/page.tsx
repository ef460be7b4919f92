import type { Metadata } from "next";
import Link from "next/link";
import { OrderBadge } from "@/app/_components/badge";
import { Notice } from "@/app/_components/notice";
import { notFoundIfRefused } from "@/app/_lib/page-data";
import { LocalTime } from "@/app/orders/local-time";
import { AddressLabel } from "../_components/address-label";
import { DebitCount } from "../_components/debit-count";
import { OrderLink } from "../_components/order-list";
import { ListItem, ListSection } from "../_components/section";
import { requireStaff } from "../_lib/staff";
import { methodSuffix } from "../_lib/words";
import { MarkShipped } from "./mark-shipped";

export const metadata: Metadata = { title: "To ship" };

export default async function ToShipPage(props: { searchParams: Promise<{ cursor?: string }> }) {
  const { admin } = await requireStaff("/admin/to-ship");
  const { cursor } = await props.searchParams;
  const { orders, nextCursor } = await admin.toShip({ cursor }).catch(notFoundIfRefused);
  return (
    <div className="space-y-6">
      <h1 className="title">To ship</h1>
      <DebitCount count={await admin.debitCount()} />
      {orders.length === 0 && (
        <Notice tone="good" title={cursor ? "Nothing newer to ship" : "Nothing to ship"}>
          Paid orders with goods to send wait here until you mark them shipped.
        </Notice>
      )}
      <ListSection
        title="Paid orders, oldest first"
        detail="Open an order to ship a part of it, or to add tracking."
      >
        {orders.map((order) => (
          <ListItem key={order.id} aside={<MarkShipped orderId={order.id} lines={order.lines} />}>
            {order.lines.map(({ productId, name, quantity }) => (
              <p key={productId} className="font-medium">
                {quantity} × {name}
              </p>
            ))}
            {order.address && <AddressLabel address={order.address} />}
            {order.shippingName && (
              <p>
                Send by <bdi>{order.shippingName}</bdi>
              </p>
            )}
            <p className="text-muted">
              <OrderLink id={order.id} /> · <LocalTime iso={order.createdAt} /> · {order.email}
              {methodSuffix(order.method)}
            </p>
            {order.refunded + order.refunding > 0 && <OrderBadge {...order} />}
          </ListItem>
        ))}
      </ListSection>
      {nextCursor && (
        <Link href={{ query: { cursor: nextCursor } }} className="button-quiet">
          Newer orders
        </Link>
      )}
    </div>
  );
}
