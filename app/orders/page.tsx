import type { Metadata } from "next";
import { connection } from "next/server";
import { Link } from "@/app/_components/link";
import { PageMessage } from "@/app/_components/page-message";
import { Picture } from "@/app/_components/picture";
import type { OrderSummary } from "@/app/_lib/api";
import { getShop } from "@/app/_lib/get-shop";
import { notFoundIfRefused } from "@/app/_lib/not-found-if-refused";
import { formatMoney } from "@/lib/money";
import { orderNumber } from "@/lib/protocol";
import { createPageCaller } from "@/server/trpc/page-caller";
import { linesOf } from "./lines-of";
import { LocalTime } from "./local-time";
import { isFullyRefunded } from "./refunded";

export const metadata: Metadata = { title: "Your orders" };

const STATUSES = {
  paid: { label: "Paid", colors: "bg-brand-soft text-brand" },
  refunded: { label: "Refunded", colors: "bg-paper text-muted" },
  pending: { label: "Confirming", colors: "bg-wait-soft text-wait" },
  canceled: { label: "Not charged", colors: "bg-paper text-muted" },
};

export default async function OrdersPage(props: { searchParams: Promise<{ cursor?: string }> }) {
  await connection();
  const { cursor } = await props.searchParams;
  const caller = await createPageCaller();
  const { orders, nextCursor } = await caller.orders.list({ cursor }).catch(notFoundIfRefused);
  const { locale } = await getShop();

  if (orders.length === 0) {
    return (
      <PageMessage icon="receipt" title="No orders yet" detail="Your receipts will be kept here.">
        <Link href="/" className="button">
          Browse the shop
        </Link>
      </PageMessage>
    );
  }
  return (
    <div className="mx-auto max-w-2xl space-y-6">
      <h1 className="title">Your orders</h1>
      <ul className="panel divide-y divide-line overflow-hidden">
        {orders.map((order) => (
          <OrderRow key={order.id} {...order} locale={locale} />
        ))}
      </ul>
      {nextCursor && (
        <Link href={{ query: { cursor: nextCursor } }} className="button-quiet">
          Older orders
        </Link>
      )}
    </div>
  );
}

function OrderRow({ locale, ...order }: OrderSummary & { locale: string }) {
  const { id, status, total, refunded, currency, createdAt } = order;
  const lines = linesOf(order);
  const { label, colors } = STATUSES[isFullyRefunded(order) ? "refunded" : status];
  return (
    <li>
      <Link
        href={`/orders/${id}`}
        className="flex items-center gap-4 p-4 text-sm -outline-offset-2 hover:bg-paper/60 sm:px-6"
      >
        <Picture
          url={lines[0]?.pictureUrl ?? null}
          icon={lines[0]?.icon}
          className="w-16 rounded-lg"
        />
        <div className="min-w-0 flex-1 space-y-1">
          <p className="line-clamp-2 font-medium">{lines.map((line) => line.name).join(", ")}</p>
          <p className="text-xs text-muted sm:text-sm">
            <span className="font-mono max-sm:block">{orderNumber(id)}</span>
            <span className="max-sm:hidden"> · </span>
            <LocalTime iso={createdAt} />
          </p>
        </div>
        <div className="space-y-1 text-right">
          <p className="font-medium tabular-nums">{formatMoney(total, currency, locale)}</p>
          <p className={`inline-block rounded-full px-2 py-0.5 text-xs font-medium ${colors}`}>
            {label}
          </p>
          {refunded > 0 && refunded < total && (
            <p className="text-xs text-muted">{formatMoney(refunded, currency, locale)} refunded</p>
          )}
        </div>
      </Link>
    </li>
  );
}
