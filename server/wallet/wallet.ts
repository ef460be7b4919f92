import { and, desc, eq, gt, isNull, lt, ne, or, type SQL, sql } from "drizzle-orm";
import { RESEND_WINDOW_MS } from "@/lib/protocol";
import { type Customer, findAccountCustomerId } from "../auth/customers";
import { customers } from "../auth/schema";
import { selectShop } from "../catalog/shop";
import type { Database } from "../db/client";
import { inOrder, onlyRow, prepared } from "../db/sql";
import { orders } from "../orders/schema";
import { needsCustomer, type Payment, paymentKeys, payments } from "../payments/schema";
import { preconditionFailed } from "../refusal";
import { walletEntries } from "./schema";

const PAGE_SIZE = 50;

type Entry = Pick<typeof walletEntries.$inferInsert, "kind" | "sourceId" | "amount">;
type Occasion = Pick<Payment, "customerId" | "orderId" | "currency">;

/**
 * The balance after the newest entry in each currency. It steps from one currency to the next, so
 * with an index in this order it reads one row for each, however long the ledger is.
 */
function selectBalances(db: Database, walletId: string) {
  const { customerId, currency, id, balanceAfter } = walletEntries;
  const newest = (condition?: SQL) =>
    db
      .select({ currency, balanceAfter })
      .from(walletEntries)
      .where(and(eq(customerId, walletId), condition))
      .orderBy(desc(currency), desc(id))
      .limit(1);
  const columns = { currency: sql<string>`currency`, balance: sql`balance_after`.mapWith(Number) };
  return db.select(columns).from(sql`(
    with recursive balances as (
      ${newest()}
      union all
      select next.* from balances, lateral ${newest(lt(currency, sql`balances.currency`))} as next
    )
    select * from balances) as balances`);
}

const balanceIn = (balances: { currency: string; balance: number }[], currency: string) =>
  balances.find((it) => it.currency === currency)?.balance ?? 0;

/** Locks the wallet of a payment's account until the transaction ends. Always before stock. */
export async function lockWallet(tx: Database, { customerId, orderId, currency }: Occasion) {
  const walletId = await findAccountCustomerId(tx, customerId);
  if (!walletId) {
    throw preconditionFailed(
      "no_account",
      "Store credit needs an account, and this customer is a guest.",
    );
  }
  const lock = tx.select().from(customers).where(eq(customers.id, walletId)).for("no key update");
  const [, balances] = await inOrder(tx, lock, selectBalances(tx, walletId));
  const balance = balanceIn(balances, currency);

  return {
    balance,
    /** One entry for each lock. The table refuses one that would take the balance below zero. */
    async add(entry: Entry): Promise<void> {
      if (entry.amount === 0) return;
      const balanceAfter = balance + entry.amount;
      await prepared(
        tx
          .insert(walletEntries)
          .values({ ...entry, customerId: walletId, orderId, currency, balanceAfter }),
      );
    },
  };
}

export async function addToWallet(tx: Database, payment: Occasion, entry: Entry): Promise<void> {
  if (entry.amount !== 0) await (await lockWallet(tx, payment)).add(entry);
}

/** `cursor` is the id of the last entry on the page before. */
export function getWallet(db: Database, customer: Customer, cursor?: number | null) {
  // One snapshot, or a top-up could show as paid beside the balance from before it.
  return db.transaction((tx) => readWallet(tx, customer, cursor), {
    isolationLevel: "repeatable read",
  });
}

async function readWallet(db: Database, customer: Customer, cursor?: number | null) {
  const { id, customerId } = walletEntries;
  const [shop, balances, rows, [topUp]] = await inOrder(
    db,
    selectShop(db),
    selectBalances(db, customer.id),
    db
      .select()
      .from(walletEntries)
      .where(and(eq(customerId, customer.id), cursor ? lt(id, cursor) : undefined))
      .orderBy(desc(id))
      // One more than a page, to learn whether there is another.
      .limit(PAGE_SIZE + 1),
    selectLatestTopUp(db, customer),
  );
  const { currency } = onlyRow(shop);
  const entries = rows.slice(0, PAGE_SIZE);
  return {
    balance: balanceIn(balances, currency),
    currency,
    /** Credit from before the shop changed its currency. It is still owed, but cannot be spent. */
    otherBalances: balances.filter((it) => it.currency !== currency && it.balance > 0),
    entries: entries.map((entry) => ({ ...entry, createdAt: entry.createdAt.toISOString() })),
    nextCursor: (rows.length > PAGE_SIZE && entries.at(-1)?.id) || null,
    topUp: topUp ?? null,
  };
}

/** A live or just-finished top-up, which a new tab must show before it offers another. */
function selectLatestTopUp(db: Database, customer: Customer) {
  // Not `fromNow`: PostgreSQL can neither search an index for that clock, nor estimate by it.
  const lately = sql`now() - ${RESEND_WINDOW_MS} * interval '1 ms'`;
  const isLive = and(
    isNull(payments.settledAt),
    or(eq(payments.status, "pending"), gt(payments.acceptedAt, lately)),
  );
  return db
    .select({
      idempotencyKey: paymentKeys.key,
      orderId: orders.id,
      status: payments.status,
      method: payments.method,
      needsCustomer,
      amount: orders.total,
    })
    .from(orders)
    .innerJoin(payments, eq(payments.orderId, orders.id))
    .innerJoin(paymentKeys, eq(paymentKeys.paymentId, payments.id))
    .where(
      and(
        eq(payments.customerId, customer.id),
        or(isLive, gt(payments.settledAt, lately)),
        ne(payments.status, "failed"),
        eq(orders.kind, "top_up"),
      ),
    )
    .orderBy(
      sql`${payments.status} = 'pending' desc`,
      desc(orders.createdAt),
      paymentKeys.createdAt,
    )
    .limit(1);
}
