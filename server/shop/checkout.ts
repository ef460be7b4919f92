import { chargeLimits, formatMoney } from "@/lib/money";
import { type Customer, signInRequired } from "../auth/customers";
import type { Visitor } from "../auth/visitor";
import type { Database } from "../db/client";
import type { Purchase } from "../payments/start";
import { preconditionFailed } from "../refusal";
import { lockCartForPayment } from "./cart";
import { SHOP_CURRENCY } from "./catalog";
import { insertOrder } from "./orders";
import { takeStock } from "./stock";
import { lockWallet } from "./wallet";

interface Buyer {
  customer: Customer;
  origin: string;
  visitor: Pick<Visitor, "clientHash">;
}

export interface CheckoutInput {
  cartId: string;
  expectedTotal: number;
  /** How much of the total to pay with store credit. The customer chooses, so it never surprises. */
  credit?: number;
  email: string;
  confirmationToken?: string;
}

/** Prices a cart for payment. The amount is the server's: the browser's only guards it. */
export async function purchaseOfCart(
  tx: Database,
  { customer, origin, visitor }: Buyer,
  { cartId, expectedTotal, credit = 0, email, confirmationToken }: CheckoutInput,
): Promise<Purchase> {
  const { lines, total, currency } = await lockCartForPayment(tx, customer, cartId);
  const show = (amount: number) => formatMoney(amount, currency);
  return {
    ...{ cartId, amount: total - credit, creditAmount: credit, currency, confirmationToken },
    returnUrl: `${origin}/checkout`,
    clientHash: visitor.clientHash(),
    // Checked only now, so that a second tab joins a live payment whatever has changed since.
    async placeOrder(payment) {
      if (lines.length === 0) refuse("cart_empty", "Your cart is empty.");
      if (total !== expectedTotal)
        refuse("total_changed", `The total has changed to ${show(total)}.`);
      if (credit === 0 || credit < total) checkCardAmount(payment.amount, currency);
      await insertOrder(tx, payment, { kind: "purchase", email, lines });
      if (credit > 0) {
        const wallet = await lockWallet(tx, customer.id);
        if (wallet.balance < credit)
          refuse("credit_short", `You have only ${show(wallet.balance)} of store credit.`);
        await wallet.add({
          kind: "spend",
          sourceId: payment.id,
          orderId: payment.orderId,
          amount: -credit,
        });
      }
      // Last, because every buyer of a limited product waits for these locks.
      await takeStock(tx, lines);
    },
  };
}

export async function purchaseOfCredit(
  tx: Database,
  { customer, origin, visitor }: Buyer,
  { amount, confirmationToken }: { amount: number; confirmationToken: string },
): Promise<Purchase> {
  const { email } = customer;
  if (!email) throw signInRequired();
  checkCardAmount(amount, SHOP_CURRENCY);
  return {
    ...{ cartId: null, amount, creditAmount: 0, currency: SHOP_CURRENCY, confirmationToken },
    returnUrl: `${origin}/wallet`,
    clientHash: visitor.clientHash(),
    placeOrder: (payment) => insertOrder(tx, payment, { kind: "top_up", email, lines: [] }),
  };
}

function checkCardAmount(amount: number, currency: string): void {
  const show = (limit: number) => formatMoney(limit, currency);
  const { min, max } = chargeLimits(currency);
  if (amount < min) refuse("total_too_small", `A card payment must be at least ${show(min)}.`);
  if (amount > max) refuse("total_too_large", `A card payment can be at most ${show(max)}.`);
}

function refuse(reason: string, message: string): never {
  throw preconditionFailed(reason, `${message} You have not been charged.`);
}
