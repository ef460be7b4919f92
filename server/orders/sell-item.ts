import { formatMoney } from "@/lib/money";
import { PRODUCT_ID } from "../catalog/products";
import { readShop } from "../catalog/shop";
import type { Database } from "../db/client";
import type { Purchase } from "../payments/charge";
import type { Payments } from "../payments/payments";
import { Refusal } from "../refusal";
import { type Buyer, checkCharge, refuse } from "./checkout";
import { recordOrder } from "./forgotten";
import { payPastStaleHolds } from "./holds";
import { holdItem, readItemShortage } from "./items";
import { insertOrder } from "./orders";

export interface Item {
  /** Up to 100 letters, digits or any of `_ . -`. Orders with the same id share one `stock`. */
  id: string;
  /** Shown on the receipt, the order page, the console and the exports. */
  name: string;
  /** The whole amount, in the smallest unit of the shop's currency. */
  price: number;
  /** How many orders can hold it at once. Null means unlimited. */
  stock: number | null;
  /** Your own facts about this sale. They are kept with the order, and at Stripe. */
  details?: Record<string, string>;
}

interface ItemInput {
  email: string;
  expectedTotal: number;
  expectedCurrency?: string;
  confirmationToken: string;
  page?: string;
}

/** The order's record must fit in Stripe's metadata. */
const MAX_ITEM_LENGTH = 4_000;

/**
 * The body of a keyed mutation that sells one item. `findItem` runs only for a new key, in
 * the transaction that places the order, and can refuse.
 */
export function sellItem(
  ctx: Buyer &
    Parameters<Payments["charge"]>[0] & { services: { db: Database; payments: Payments } },
  input: ItemInput,
  findItem: (tx: Database) => Promise<Item>,
) {
  const { db, payments } = ctx.services;
  let item: Item | undefined;
  async function price(tx: Database) {
    item = await findItem(tx);
    return purchaseOfItem(tx, ctx, input, item);
  }
  return payPastStaleHolds(
    payments,
    async () => (item?.stock ? readItemShortage(db, item.id, item.stock) : undefined),
    () => payments.charge(ctx, { cartId: null, customerIds: ctx.customer.ids, price }),
  );
}

async function purchaseOfItem(
  tx: Database,
  { customer, origin, locale, visitor }: Buyer,
  { email, expectedTotal, expectedCurrency, confirmationToken, page = "/" }: ItemInput,
  item: Item,
): Promise<Purchase> {
  checkItem(item);
  const { id: productId, name, price, stock, details } = item;
  const { currency, paymentMethods: enabledMethods } = await readShop(tx);
  if (price !== expectedTotal || (expectedCurrency ?? currency) !== currency) {
    refuse("total_changed", `The price has changed to ${formatMoney(price, currency, locale)}.`);
  }
  const charge = { amount: price, currency, enabledMethods };
  checkCharge(charge, locale);
  const order = { kind: "purchase" as const, email, locale, subtotal: price };
  const line = {
    ...{ productId, name, quantity: 1, unitPrice: price, discount: 0, tax: 0, total: price },
    ...{ requiresShipping: false, stock: null, item: { stock, page, details } },
  };
  return {
    ...{ ...charge, creditAmount: 0, confirmationToken, email, origin },
    description: name,
    order: recordOrder(order, [line]),
    clientHash: visitor.clientHash(),
    async placeOrder(payment) {
      await insertOrder(tx, payment, [line], order);
      await holdItem(tx, { ...line, orderId: payment.orderId }, customer.ids);
    },
  };
}

/** A plain error is the shop's own mistake, and is logged. The details can come from the customer. */
function checkItem({ id, name, price, stock, details }: Item): void {
  if (!PRODUCT_ID.test(id)) {
    throw new Error(
      `An item's id must be 1 to 100 letters, digits or any of _ . - and not "${id}"`,
    );
  }
  if (!Number.isSafeInteger(price) || !Number.isSafeInteger(stock ?? 0)) {
    throw new Error(`The price and the stock of item ${id} must be whole numbers`);
  }
  if (JSON.stringify({ name, details }).length > MAX_ITEM_LENGTH) {
    const message = "This order's details are too long. You have not been charged.";
    throw new Refusal("BAD_REQUEST", message, { reason: "details_too_long" });
  }
}
