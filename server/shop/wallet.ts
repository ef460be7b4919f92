import { and, desc, eq, gt, or, sql } from "drizzle-orm";
import { RESEND_WINDOW_MS } from "@/lib/protocol";
import { type Customer, findAccountCustomerId } from "../auth/customers";
import { customers } from "../auth/schema";
import type { Database } from "../db/client";
import { fromNow, onlyRow } from "../db/sql";
import { paymentKeys, payments } from "../payments/schema";
import { preconditionFailed } from "../refusal";
import { SHOP_CURRENCY } from "./catalog";
import { orders, walletEntries } from "./schema";

const ENTRIES_SHOWN = 50;

type Entry = Pick<typeof walletEntries.$inferInsert, "kind" | "sourceId" | "orderId" | "amount">;

async function readBalance(db: Database, walletId: string): Promise<number> {
  const balance = sql`coalesce(sum(${walletEntries.amount}), 0)`.mapWith(Number);
  const rows = await db
    .select({ balance })
    .from(walletEntries)
    .where(eq(walletEntries.customerId, walletId));
  return onlyRow(rows).balance;
}

/** Locks the wallet of the customer's account until the transaction ends. Always before stock. */
export async function lockWallet(tx: Database, customerId: string) {
  const walletId = await findAccountCustomerId(tx, customerId);
  if (!walletId)
    throw preconditionFailed(
      "no_account",
      "Store credit needs an account, and this customer is a guest.",
    );
  await tx
    .select({ id: customers.id })
    .from(customers)
    .where(eq(customers.id, walletId))
    .for("no key update");
  const balance = await readBalance(tx, walletId);

  return {
    balance,
    /** One entry for each lock. The table refuses one that would take the balance below zero. */
    async add(entry: Entry): Promise<void> {
      const balanceAfter = balance + entry.amount;
      if (entry.amount !== 0)
        await tx.insert(walletEntries).values({ ...entry, customerId: walletId, balanceAfter });
    },
  };
}

export async function addToWallet(tx: Database, customerId: string, entry: Entry): Promise<void> {
  if (entry.amount !== 0) await (await lockWallet(tx, customerId)).add(entry);
}

export async function getWallet(db: Database, customer: Customer) {
  const { id, kind, amount, orderId, createdAt } = walletEntries;
  const [balance, entries, [topUp]] = await Promise.all([
    readBalance(db, customer.id),
    db
      .select({ id, kind, amount, orderId, createdAt })
      .from(walletEntries)
      .where(eq(walletEntries.customerId, customer.id))
      .orderBy(desc(id))
      .limit(ENTRIES_SHOWN),
    findLatestTopUp(db, customer),
  ]);
  return {
    balance,
    currency: SHOP_CURRENCY,
    entries: entries.map((entry) => ({ ...entry, createdAt: entry.createdAt.toISOString() })),
    topUp: topUp ?? null,
  };
}

/** A live or just-finished top-up, which a new tab must show before it offers another. */
function findLatestTopUp(db: Database, customer: Customer) {
  const isJustPaid = and(
    eq(payments.status, "succeeded"),
    gt(payments.settledAt, fromNow(-RESEND_WINDOW_MS)),
  );
  return db
    .select({
      idempotencyKey: paymentKeys.key,
      orderId: orders.id,
      status: payments.status,
      amount: orders.total,
    })
    .from(orders)
    .innerJoin(payments, eq(payments.orderId, orders.id))
    .innerJoin(paymentKeys, eq(paymentKeys.paymentId, payments.id))
    .where(
      and(
        eq(orders.customerId, customer.id),
        eq(orders.kind, "top_up"),
        or(eq(payments.status, "pending"), isJustPaid),
      ),
    )
    .orderBy(
      sql`${payments.status} = 'pending' desc`,
      desc(orders.createdAt),
      paymentKeys.createdAt,
    )
    .limit(1);
}
