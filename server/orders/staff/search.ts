import { and, between, desc, eq, like, or, type SQL, sql } from "drizzle-orm";
import { alias, unionAll } from "drizzle-orm/pg-core";
import { customers, users } from "../../auth/schema";
import type { Database } from "../../db/client";
import { isAnyOf } from "../../db/sql";
import { disputes, paymentKeys, payments, refunds } from "../../payments/schema";
import { isAmongNewest } from "../paging";
import { orders, recipientIndex } from "../schema";
import { PAGE_SIZE } from "./columns";
import { pageOfOrders } from "./lists";

/** Keys are scoped to a customer, so any number of customers may have used the same one. */
const MAX_MATCHES = 200;
/** With more matches than this, going through orders by age soon fills a page. */
const MAX_SORTED = 2_000;

/** An id by itself, or inside one of our keys at Stripe, such as `payment_<id>_confirm`. */
const OWN_ID = /^(?:payment_|refund_)?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?:_.*)?$/;
/** By itself or as it is printed, once the spaces are gone: "Order E0E08BDE", "Order number: #…". */
const ORDER_NUMBER = /(?:^|order|top-?up)(?:number|no\.?)?:?#?([\da-f]{8})[.,]?$/;
/** As a mail program copies it: `Name <name@example.com>`, or with `mailto:`. */
const WRAPPED_EMAIL = /<([^<>]+@[^<>]+)>|mailto:([^?]+)/i;

/** Newest first. A key can look like anything else, so the text is tried as all that it could be. */
export async function searchOrders(db: Database, query: string, cursor?: string | null) {
  // Pasted text often has invisible characters.
  const typed = query.replace(/\p{Cf}/gu, "").trim();
  const matches = typed ? await matching(db, typed, cursor) : undefined;
  return pageOfOrders(db, matches, "newest", cursor);
}

async function matching(db: Database, typed: string, cursor?: string | null) {
  const [, bracketed, linked] = typed.match(WRAPPED_EMAIL) ?? [];
  // Only a name has spaces.
  const text = (bracketed ?? linked ?? typed).replace(/\s/g, "");
  const lowered = text.toLowerCase();
  const number = lowered.match(ORDER_NUMBER)?.[1];
  const startsEmail = like(orders.email, `${lowered.replace(/[\\%_]/g, "\\$&")}%`);
  const [orderIds, customerIds, isCommon] = await Promise.all([
    findOrderIds(db, text),
    findCustomerIds(db, lowered),
    hasManyMatches(db, startsEmail),
  ]);
  const page = { cursor, limit: PAGE_SIZE + 1 };
  const broad = isCommon ? [startsEmail] : [];
  const narrow = [isAnyOf(orders.id, orderIds), ...(isCommon ? [] : [startsEmail])];
  if (!text.includes("@")) narrow.push(isForRecipient(db, typed, page));
  if (number) narrow.push(between(orders.id, number.padEnd(32, "0"), number.padEnd(32, "f")));
  return isAmongNewest(db, { customerIds, broad, narrow, ...page });
}

/** PostgreSQL's own estimate for the start of a text can be off ten thousand times. */
async function hasManyMatches(db: Database, condition: SQL): Promise<boolean> {
  const rows = await db
    .select({ id: orders.id })
    .from(orders)
    .where(condition)
    .offset(MAX_SORTED)
    .limit(1);
  return rows.length > 0;
}

async function findOrderIds(db: Database, text: string): Promise<string[]> {
  const id = text.toLowerCase().match(OWN_ID)?.[1];
  const orId = (
    ...columns: (typeof payments.id | typeof payments.orderId | typeof refunds.id)[]
  ) => (id ? columns.map((column) => eq(column, id)) : []);
  const ofPayments = () => db.select({ orderId: payments.orderId }).from(payments);
  const through = (table: typeof refunds | typeof disputes | typeof paymentKeys, matches?: SQL) =>
    ofPayments().innerJoin(table, eq(table.paymentId, payments.id)).where(matches);

  const rows = await unionAll(
    ofPayments().where(
      or(
        eq(payments.intentId, text),
        eq(payments.chargeId, text),
        ...orId(payments.id, payments.orderId),
      ),
    ),
    through(refunds, or(eq(refunds.stripeRefundId, text), ...orId(refunds.id))),
    through(disputes, eq(disputes.id, text)),
    through(paymentKeys, eq(paymentKeys.key, text)),
  ).limit(MAX_MATCHES);
  return rows.map((row) => row.orderId);
}

/** An account's address also finds the orders on which its owner typed another. */
async function findCustomerIds(db: Database, email: string): Promise<string[]> {
  const rows = await db
    .select({ id: customers.id })
    .from(users)
    .innerJoin(customers, eq(customers.userId, users.id))
    .where(eq(users.email, email))
    .limit(MAX_MATCHES);
  return rows.map((row) => row.id);
}

/** Selects the newest `limit` orders past the cursor whose recipient's name has every word typed. */
function isForRecipient(
  db: Database,
  typed: string,
  { cursor, limit }: { cursor?: string | null; limit: number },
): SQL {
  const { term, createdAt, orderId } = recipientIndex;
  const named = alias(orders, "named");
  const selectNamed = db.select({ createdAt: named.createdAt, id: named.id }).from(named);
  // A subquery and not a join, so that PostgreSQL can only walk the terms' index.
  const hasEveryWord = db
    .select({ has: sql`name_words(${named.address} ->> 'name') @> (select name_words(${typed}))` })
    .from(named)
    .where(eq(named.id, orderId));
  const newest = db
    .select({ orderId })
    .from(recipientIndex)
    .where(
      and(
        sql`${term} = (select it from name_terms(${typed}) as it order by length(it) desc limit 1)`,
        cursor
          ? sql`(${createdAt}, ${orderId}) < ${selectNamed.where(eq(named.id, cursor))}`
          : undefined,
        sql`((select cardinality(name_words(${typed}))) <= 2 or ${hasEveryWord})`,
      ),
    )
    .orderBy(desc(createdAt), desc(orderId))
    .limit(limit);
  return sql`${orders.id} = any(array${newest})`;
}
