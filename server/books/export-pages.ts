import { and, eq, getTableColumns, lt, notExists, type SQL, sql } from "drizzle-orm";
import { alias, type PgColumn } from "drizzle-orm/pg-core";
import { figuresOf } from "@/lib/books";
import type { Database } from "../db/client";
import { isAnyOf } from "../db/sql";
import { readOrderLines } from "../orders/lines";
import { byAge } from "../orders/paging";
import { type Order, type OrderLine, orders } from "../orders/schema";
import { orderMethod } from "../orders/staff/columns";
import { payments, refunds } from "../payments/schema";
import { isWithin, type Period } from "./period";
import { movements } from "./schema";

// The rows of each export. Each has the figures of its own movements within the period, so that a
// column adds up to the dashboard's figure for that period.

/** Each read takes the event loop for a few milliseconds, during which no payment moves. */
export const ROWS_PER_READ = 120;

type Aged = typeof movements | typeof payments | typeof refunds;
/** Makes the query for the rows that meet a condition. The caller sorts and limits it. */
type Select<Row> = (where: SQL | undefined) => {
  orderBy(...order: SQL[]): { limit(rows: number): Promise<Row[]> };
};

const readPage = <Row>(select: Select<Row>, where: SQL | undefined, order: SQL[]) =>
  select(where)
    .orderBy(...order)
    .limit(ROWS_PER_READ);

/** Goes through a table's rows that were made in the period, oldest first. */
async function* walk<Row extends { id: string }>(
  db: Database,
  table: Aged,
  period: Period,
  select: Select<Row>,
) {
  let cursor: string | undefined;
  do {
    const { isAfterCursor, order } = byAge(db, table, "oldest", cursor);
    // With both lower bounds, PostgreSQL may start each page from the period's.
    const bounds = isWithin(table.createdAt, cursor ? { to: period.to } : period);
    const rows = await readPage(select, and(bounds, isAfterCursor), order);
    yield rows;
    cursor = rows[ROWS_PER_READ - 1]?.id;
  } while (cursor);
}

const { id, kind, email, currency } = orders;

export function movementPages(db: Database, period: Period) {
  return walk(db, movements, period, (where) =>
    db
      .select({ ...getTableColumns(movements), email, method: orderMethod })
      .from(movements)
      .innerJoin(orders, eq(id, movements.orderId))
      .where(where),
  );
}

/** A sale's lines, and one more for its shipping. */
export async function* linePages(db: Database, period: Period) {
  const sales = walk(db, movements, period, (where) =>
    db
      .select({ id: movements.id, paidAt: movements.createdAt, order: orders, method: orderMethod })
      .from(movements)
      .innerJoin(orders, eq(id, movements.orderId))
      .where(and(where, eq(movements.kind, "sale"))),
  );
  for await (const page of sales) {
    const orderIds = page.map((sale) => sale.order.id);
    const all = await readOrderLines(db, orderIds);
    yield page.flatMap(({ paidAt, order, method }) => {
      const lines = all.filter((line) => line.orderId === order.id);
      return [...lines, ...shippingLine(order, lines)].map((line) => ({
        paidAt,
        order,
        method,
        line,
      }));
    });
  }
}

/** Shipping has whatever tax and total the goods leave over. */
function shippingLine(order: Order, lines: OrderLine[]) {
  if (order.shipping === 0) return [];
  const rest = (part: "tax" | "total") => lines.reduce((left, it) => left - it[part], order[part]);
  return [
    {
      ...{ productId: null, name: order.shippingName, quantity: 1, unitPrice: order.shipping },
      ...{ discount: 0, tax: rest("tax"), total: rest("total") },
      ...{ calledOff: null, shipped: null, returned: null },
    },
  ];
}

/**
 * Payments or refunds that were made in the period, and before them any older ones whose money moved
 * in it. `link` is the column by which such a row and its movements are matched.
 */
async function* withMovements<Row extends { id: string; orderId: string }>(
  db: Database,
  period: Period,
  table: typeof payments | typeof refunds,
  link: "orderId" | "sourceId",
  select: Select<Row>,
) {
  const isInPeriod = isWithin(movements.createdAt, period) ?? sql`true`;
  async function addFigures(rows: Row[]) {
    const orderIds = rows.map((row) => row.orderId);
    const found = await db
      // Not in the `where`, which would tempt PostgreSQL to read the period's every movement.
      .select({ ...getTableColumns(movements), isInPeriod: sql<boolean>`${isInPeriod}` })
      .from(movements)
      .where(isAnyOf(movements.orderId, orderIds));
    return rows.map((row) => {
      const key = link === "orderId" ? row.orderId : row.id;
      const own = found.filter((it) => it.isInPeriod && it[link] === key);
      return { ...row, figures: figuresOf(own), kinds: own.map((it) => it.kind) };
    });
  }

  if (period.from) {
    const key: PgColumn = "orderId" in table ? table.orderId : table.id;
    const isOlder = lt(table.createdAt, new Date(period.from));
    for await (const keys of movedKeys(db, period, link)) {
      const where = and(isAnyOf(key, keys), isOlder);
      yield addFigures(await readPage(select, where, byAge(db, table, "oldest").order));
    }
  }
  for await (const page of walk(db, table, period, select)) yield addFigures(page);
}

/** Each order or refund that has a movement in the period, once. */
async function* movedKeys(db: Database, period: Period, link: "orderId" | "sourceId") {
  const other = alias(movements, "other");
  const isFirst = notExists(
    db
      .select({ id: other.id })
      .from(other)
      .where(
        and(
          eq(other.orderId, movements.orderId),
          eq(other[link], movements[link]),
          isWithin(other.createdAt, period),
          sql`(${other.createdAt}, ${other.id}) < (${movements.createdAt}, ${movements.id})`,
        ),
      ),
  );
  const isWanted = link === "sourceId" ? sql`${movements.kind} like '%refund%'` : undefined;
  const pages = walk(db, movements, period, (where) =>
    db
      .select({ id: movements.id, key: movements[link] })
      .from(movements)
      .where(and(where, isWanted, isFirst)),
  );
  for await (const page of pages) yield page.map((row) => row.key);
}

export function paymentPages(db: Database, period: Period) {
  const { orderId, status, amount, creditAmount, intentId, chargeId } = payments;
  const { createdAt, settledAt, cancelReason, method } = payments;
  return withMovements(db, period, payments, "orderId", (where) =>
    db
      .select({
        ...{ id: payments.id, orderId, status, amount, creditAmount, intentId, chargeId },
        ...{ createdAt, settledAt, cancelReason, method, order: orders },
      })
      .from(payments)
      .innerJoin(orders, eq(id, orderId))
      .where(where),
  );
}

export function refundPages(db: Database, period: Period) {
  const { orderId, method } = payments;
  return withMovements(db, period, refunds, "sourceId", (where) =>
    db
      .select({ ...getTableColumns(refunds), orderId, method, currency, email, kind })
      .from(refunds)
      .innerJoin(payments, eq(payments.id, refunds.paymentId))
      .innerJoin(orders, eq(id, payments.orderId))
      .where(where),
  );
}
