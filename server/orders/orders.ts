import { and, desc, eq, getTableColumns, isNull, ne, or, sql } from "drizzle-orm";
import { unitsOwed } from "@/lib/units";
import { type Customer, isOwnedBy } from "../auth/customers";
import type { Quote } from "../cart/quote";
import { pictureUrl } from "../catalog/products";
import { products } from "../catalog/schema";
import type { Database } from "../db/client";
import { inOrder, prepared } from "../db/sql";
import { describeFailure } from "../payments/outcome";
import { readRefunds } from "../payments/refunds/transitions";
import { needsCustomer, type Payment, payments, type Refund, refunds } from "../payments/schema";
import { countUnitsToShip, orderNotFound, readOrderLines } from "./lines";
import { isAmongNewest } from "./paging";
import { presentParcel, readParcels } from "./parcels";
import { type OrderLine, orderLines, orders, type Parcel, type SoldItem } from "./schema";

const PAGE_SIZE = 50;

export type OrderDetails = Omit<
  typeof orders.$inferInsert,
  "id" | "customerId" | "total" | "currency" | "requiresShipping" | "unitsToShip"
>;

export type NewLine = Omit<Quote["lines"][number], "pictureUrl" | "isArchived"> & {
  item?: SoldItem;
};

export async function insertOrder(
  tx: Database,
  { orderId, customerId, amount, creditAmount, currency }: Payment,
  lines: NewLine[],
  details: OrderDetails,
): Promise<void> {
  const rows = lines.map((line, position) => ({
    ...line,
    ...{ orderId, position, tookStock: line.stock !== null, calledOff: 0, shipped: 0 },
  }));
  const unitsToShip = countUnitsToShip(rows);
  const order = {
    ...details,
    ...{ id: orderId, customerId, total: amount + creditAmount, currency },
    ...{ requiresShipping: unitsToShip > 0, unitsToShip },
  };
  const insertLines = rows.length > 0 ? [tx.insert(orderLines).values(rows)] : [];
  await inOrder(tx, tx.insert(orders).values(order), ...insertLines);
}

/** What an order's pending refunds add up to. Drizzle leaves table names out of a lone table's query. */
export const refunding = sql`(select coalesce(sum(r.card_amount + r.credit_amount), 0)
  from ${payments} p join ${refunds} r on r.payment_id = p.id
  where p.order_id = ${orders}.id and r.status = 'pending')`.mapWith(Number);

/** What an order shows of its payment. */
const paymentColumns = {
  needsCustomer,
  isProcessing: sql<boolean>`${payments.status} = 'processing'`,
  method: payments.method,
};

const selectOrders = (db: Database) =>
  db
    .select({
      order: { ...getTableColumns(orders), refunding, ...paymentColumns },
      payment: {
        ...{ id: payments.id, amount: payments.amount, creditAmount: payments.creditAmount },
        ...{ status: payments.status, cancelReason: payments.cancelReason },
      },
    })
    .from(orders)
    .innerJoin(payments, eq(payments.orderId, orders.id));

function present(
  order: Awaited<ReturnType<typeof selectOrders>>[number]["order"],
  allLines: OrderLine[],
  allParcels: Parcel[],
) {
  const isOwn = ({ orderId }: { orderId: string }) => orderId === order.id;
  const { id, kind, status, total, refunded, refunding, chargedBack, currency } = order;
  const isOwed = status === "paid" && chargedBack === 0;
  return {
    ...{ id, kind, status, total, refunded, refunding, chargedBack, currency },
    needsCustomer: order.needsCustomer,
    isProcessing: order.isProcessing,
    method: order.method,
    isCanceledByShop: order.isCanceledByShop,
    createdAt: order.createdAt.toISOString(),
    unitsToShip: isOwed ? order.unitsToShip : 0,
    lines: allLines.filter(isOwn).map((line) => {
      const { productId, name, unitPrice, quantity, calledOff, shipped, returned } = line;
      return {
        ...{ productId, name, unitPrice, quantity, calledOff, shipped, returned },
        pictureUrl: line.item ? "/icon.svg" : pictureUrl(productId),
        page: line.item?.page,
      };
    }),
    parcels: allParcels.filter(isOwn).map(presentParcel),
  };
}

/** Newest first. `cursor` is the id of the last order on the page before. */
export async function listOrders(
  db: Database,
  customer: Customer | undefined,
  { cursor, withoutFailed }: { cursor?: string | null; withoutFailed?: boolean } = {},
) {
  if (!customer) return { orders: [], nextCursor: null };
  // A debit that failed was an order for days, and must not vanish.
  const wasAccepted = sql`exists (select from ${payments} p where p.order_id = ${orders}.id and p.accepted_at is not null)`;
  const filter = withoutFailed
    ? or(ne(orders.status, "canceled"), eq(orders.isCanceledByShop, true), wasAccepted)
    : undefined;
  const rows = await selectOrders(db)
    .where(isAmongNewest(db, { customerIds: customer.ids, filter, cursor, limit: PAGE_SIZE + 1 }))
    .orderBy(desc(orders.createdAt), desc(orders.id))
    .limit(PAGE_SIZE + 1);
  const page = rows.slice(0, PAGE_SIZE).map((row) => row.order);
  const ids = page.map((order) => order.id);
  const [lines, parcels] = await inOrder(db, readOrderLines(db, ids), readParcels(db, ids));
  return {
    orders: page.map((order) => present(order, lines, parcels)),
    nextCursor: rows.length > PAGE_SIZE ? (page.at(-1)?.id ?? null) : null,
  };
}

type OrderLink = { orderId: string; token?: string };

/**
 * For its customer, or for whoever has the token from its mail. It reads one snapshot, so that a
 * refund which settles meanwhile is either in both the list and the totals, or in neither.
 */
export function getOrder(db: Database, customer: Customer | undefined, wanted: OrderLink) {
  return db.transaction((tx) => readOrder(tx, customer, wanted), {
    isolationLevel: "repeatable read",
  });
}

async function readOrder(
  db: Database,
  customer: Customer | undefined,
  { orderId, token }: OrderLink,
) {
  const mayRead = or(
    isOwnedBy(orders.customerId, customer),
    token ? eq(orders.accessToken, token) : undefined,
  );
  const [found] = await prepared(selectOrders(db).where(and(eq(orders.id, orderId), mayRead)));
  if (!found) throw orderNotFound();
  const { order, payment } = found;
  const [lines, parcels, refunds, downloads] = await inOrder(
    db,
    readOrderLines(db, [orderId]),
    readParcels(db, [orderId]),
    readRefunds(db, payment.id),
    selectDownloads(db, orderId),
  );
  const isDelivered = order.status === "paid" && order.chargedBack === 0;
  const { subtotal, discount, discountCode, shipping, shippingName, tax, isTaxIncluded } = order;
  const cancelReason = payment.status === "succeeded" ? "canceled_by_shop" : payment.cancelReason;
  return {
    ...present(order, lines, parcels),
    ...{ subtotal, discount, discountCode, shipping, shippingName, tax, isTaxIncluded },
    email: order.email,
    address: order.address,
    requiresShipping: order.requiresShipping,
    downloads: downloads.flatMap(({ line, url }) =>
      isDelivered && url && unitsOwed(line) > 0
        ? { productId: line.productId, name: line.name, url }
        : [],
    ),
    cardAmount: payment.amount,
    creditAmount: payment.creditAmount,
    shippedAt: (order.unitsToShip === 0 && parcels.at(-1)?.createdAt.toISOString()) || null,
    refunds: refunds.filter(isShownToCustomer).map(presentRefund),
    failureMessage:
      order.status === "canceled" ? describeFailure({ ...order, cancelReason }).message : null,
  };
}

/** Hides a refund that Stripe refused at once. Any other failure was shown while pending. */
const isShownToCustomer = ({ status, stripeRefundId, failureReason }: Refund) =>
  status !== "failed" ||
  stripeRefundId !== null ||
  ["never_sent", "written_off"].includes(failureReason ?? "");

function presentRefund({ id, status, cardAmount, creditAmount, lines, ...refund }: Refund) {
  return {
    ...{ id, status, cardAmount, creditAmount },
    isCreditGiven: refund.succeededAt !== null,
    lines: lines.map(({ productId, quantity }) => ({ productId, quantity })),
    createdAt: refund.createdAt.toISOString(),
  };
}

/** The product's present link, so that staff can mend a broken one for all who bought it. */
function selectDownloads(db: Database, orderId: string) {
  return db
    .select({ line: orderLines, url: products.downloadUrl })
    .from(orderLines)
    .innerJoin(products, and(eq(products.id, orderLines.productId), isNull(orderLines.item)))
    .where(and(eq(orderLines.orderId, orderId), eq(orderLines.requiresShipping, false)))
    .orderBy(orderLines.position);
}
