import { sql } from "drizzle-orm";
import {
  bigint,
  check,
  index,
  pgTable,
  primaryKey,
  text,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import { customerId } from "../auth/schema";
import { createdAt, money } from "../db/schema";

/** A wallet's balance is the sum of its entries. A trigger refuses updates and deletes. */
export const walletEntries = pgTable(
  "wallet_entries",
  {
    id: bigint({ mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
    customerId: customerId(),
    kind: text({
      enum: [
        "top_up",
        "spend",
        "spend_returned",
        "refund",
        "top_up_refund",
        "top_up_refund_failed",
        "chargeback",
        "chargeback_won",
      ],
    }).notNull(),
    /** The payment or refund, and through it the key, that caused the entry. */
    sourceId: uuid().notNull(),
    orderId: uuid().notNull(),
    amount: money(),
    /** The shop's currency can change, and credit is never converted. */
    currency: text().notNull(),
    /** Kept so that the database itself can refuse an overdraft. */
    balanceAfter: money(),
    createdAt: createdAt(),
  },
  (table) => [
    // With all that a balance needs, so that summing one reads no scattered rows.
    index("wallet_entries_by_customer").on(
      table.customerId,
      table.id,
      table.currency,
      table.amount,
    ),
    uniqueIndex("wallet_entries_once_per_source").on(table.sourceId, table.kind),
    check("wallet_entries_no_overdraft", sql`${table.balanceAfter} >= 0`),
  ],
);

/** Each wallet's latest `balanceAfter`, kept by a trigger, so that staff can list who holds credit. */
export const walletBalances = pgTable(
  "wallet_balances",
  { customerId: customerId(), currency: text().notNull(), balance: money() },
  (table) => [
    primaryKey({ columns: [table.customerId, table.currency] }),
    index("wallet_balances_held")
      .on(table.currency, table.balance, table.customerId)
      .where(sql`${table.balance} > 0`),
  ],
);
