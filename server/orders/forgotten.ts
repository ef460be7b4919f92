import { getTRPCErrorFromUnknown } from "@trpc/server";
import { and, eq, sql } from "drizzle-orm";
import { formatMoney } from "@/lib/money";
import { findAccountCustomerId } from "../auth/customers";
import { cartItems, carts } from "../cart/schema";
import { discountCodes, products } from "../catalog/schema";
import type { Database } from "../db/client";
import { isAnyOf } from "../db/sql";
import type { Consequences } from "../payments/dependencies";
import type { Payment } from "../payments/schema";
import { preconditionFailed } from "../refusal";
import { lockWallet } from "../wallet/wallet";
import { holdGoods } from "./holds";
import { holdItem } from "./items";
import { nameGoods, readOrderLines } from "./lines";
import { insertOrder, type NewLine, type OrderDetails } from "./orders";
import { planRefund } from "./refund-plan";
import { type Order, orderLines } from "./schema";

// Orders and refunds that a lost commit took away, and that come back from their record at Stripe.

type OrderRecord = ReturnType<typeof recordOrder>;

/** Without the products' names, for which Stripe's metadata has no room. An item is alone in its order. */
export function recordOrder(details: OrderDetails, lines: NewLine[]) {
  return {
    details,
    lines: lines.map(
      ({ productId, quantity, unitPrice, discount, tax, total, requiresShipping, name, item }) => ({
        ...{ productId, quantity, unitPrice, discount, tax, total, requiresShipping },
        ...(item && { name, item }),
      }),
    ),
  };
}

/** The order comes back pending, and holds nothing. */
export const restoreOrder: Consequences["onForgottenPayment"] = async (tx, payment, record) => {
  const { details, lines: recorded } = record as OrderRecord;
  const lines = await withNames(tx, recorded);
  await insertOrder(tx, payment, lines, details);
  if (payment.cartId) await restoreCart(tx, payment.cartId, payment.customerId, lines);
  return `${nameGoods(details.kind, lines)} for ${details.email}`;
};

/** A product that was forgotten too comes back archived, under its id. */
async function withNames(tx: Database, lines: OrderRecord["lines"]): Promise<NewLine[]> {
  if (lines.every((it) => it.item)) return lines.map((it) => ({ name: "", ...it, stock: null }));
  const standIns = lines.map(({ productId: id, unitPrice: price, requiresShipping }) => ({
    ...{ id, name: id, price, requiresShipping, isArchived: true },
  }));
  await tx.insert(products).values(standIns).onConflictDoNothing();
  const known = await readProducts(tx, lines);
  return lines.map((line) => ({
    ...line,
    name: known.get(line.productId)?.name ?? "",
    stock: null,
  }));
}

async function readProducts(tx: Database, lines: { productId: string }[]) {
  const ids = lines.map((line) => line.productId);
  const rows = await tx.select().from(products).where(isAnyOf(products.id, ids));
  return new Map(rows.map((product) => [product.id, product]));
}

/** A frozen cart shows what is being paid for, and its last edits may be lost, or the cart itself. */
async function restoreCart(tx: Database, id: string, customerId: string, lines: NewLine[]) {
  // It is the customer's current cart, unless they have another.
  await tx.insert(carts).values({ id, customerId }).onConflictDoNothing();
  await tx.insert(carts).values({ id, customerId, replacedAt: sql`now()` }).onConflictDoNothing();
  await tx.delete(cartItems).where(eq(cartItems.cartId, id));
  await tx
    .insert(cartItems)
    .values(lines.map(({ productId, quantity }) => ({ cartId: id, productId, quantity })));
}

/**
 * Takes the credit, the code and the stock that a forgotten order did not hold, or refuses. Staff
 * who accept it overrule the last two: a line that is short of stock is then sold without any.
 */
export async function holdForgottenOrder(
  tx: Database,
  payment: Payment,
  { id, discountCode }: Order,
  isAccepted: boolean,
): Promise<void> {
  const { creditAmount, currency } = payment;
  if (creditAmount > 0) {
    const wallet = await lockWallet(tx, payment);
    if (wallet.balance < creditAmount) {
      throw preconditionFailed(
        "credit_short",
        `It was paid partly with ${formatMoney(creditAmount, currency)} of store credit, which the customer does not have. Accept their top-up first, if that was lost too.`,
      );
    }
    await wallet.add({ kind: "spend", sourceId: payment.id, amount: -creditAmount });
  }
  if (discountCode && isAccepted) {
    const uses = sql`${discountCodes.uses} + 1`;
    await tx.update(discountCodes).set({ uses }).where(eq(discountCodes.code, discountCode));
  }

  const lines = await readOrderLines(tx, [id]);
  if (lines[0]?.item) return isAccepted ? undefined : holdItem(tx, lines[0], []);
  const known = await readProducts(tx, lines);
  const limited = lines
    .map((line) => ({ ...line, stock: known.get(line.productId)?.stock ?? null }))
    .filter(({ stock, quantity }) => stock !== null && !(isAccepted && stock < quantity));
  await holdGoods(tx, isAccepted ? null : discountCode, limited);
  const productIds = limited.map((line) => line.productId);
  await tx
    .update(orderLines)
    .set({ tookStock: true })
    .where(and(eq(orderLines.orderId, id), isAnyOf(orderLines.productId, productIds)));
}

/** The refund is planned afresh, since the parcels that it counted on may be forgotten too. */
export const replanRefund: Consequences["onForgottenRefund"] = async (
  tx,
  payment,
  refund,
  earlier,
) => {
  const hasWallet = (await findAccountCustomerId(tx, payment.customerId)) !== undefined;
  const money = {
    staffEmail: refund.staffEmail,
    creditAmount: hasWallet ? refund.creditAmount : 0,
  };
  const orderLines = await readOrderLines(tx, [payment.orderId]);
  const lines = refund.lines.flatMap(({ productId, quantity, returned }) => {
    const line = orderLines.find((it) => it.productId === productId);
    const returns = line ? Math.min(returned, line.shipped - line.returned) : 0;
    return [
      { productId, quantity: returns, isReturn: true },
      { productId, quantity: quantity - returns },
    ];
  });
  for (const restock of [refund.restock, []]) {
    try {
      const plan = planRefund({ lines, restock }, payment, orderLines, earlier);
      return { ...money, lines: plan.lines, restock: plan.restock };
    } catch (error) {
      if (getTRPCErrorFromUnknown(error).code !== "PRECONDITION_FAILED") throw error;
    }
  }
  return { ...money, lines: [], restock: [] };
};
