import { chargeLimits, formatMoney } from "@/lib/money";
import type { Visitor } from "../auth/visitor";
import type { Database } from "../db/client";
import type { Purchase } from "../payments/start";
import { Refusal } from "../refusal";
import { lockCartForPayment } from "./cart";
import { placeOrder } from "./orders";

export interface CheckoutInput {
  cartId: string;
  expectedTotal: number;
  email: string;
  confirmationToken: string;
}

/** Prices a cart for payment. The amount is the server's: the browser's only guards it. */
export async function purchaseOfCart(
  tx: Database,
  {
    customerId,
    origin,
    visitor,
  }: { customerId: string; origin: string; visitor: Pick<Visitor, "clientHash"> },
  input: CheckoutInput,
): Promise<Purchase> {
  const cart = await lockCartForPayment(tx, customerId, input.cartId);
  return {
    cartId: cart.id,
    amount: cart.total,
    currency: cart.currency,
    confirmationToken: input.confirmationToken,
    returnUrl: `${origin}/checkout`,
    clientHash: visitor.clientHash(),
    // Checked only now, so that a second tab joins a live payment whatever has changed since.
    async placeOrder(payment) {
      if (cart.lines.length === 0) refuse("cart_empty", "Your cart is empty.");
      checkTotal(cart, input.expectedTotal);
      await placeOrder(tx, payment, input.email, cart.lines);
    },
  };
}

function checkTotal({ total, currency }: { total: number; currency: string }, expected: number) {
  const show = (amount: number) => formatMoney(amount, currency);
  const { min, max } = chargeLimits(currency);
  if (total !== expected) refuse("total_changed", `The total has changed to ${show(total)}.`);
  if (total < min) refuse("total_too_small", `A card payment must be at least ${show(min)}.`);
  if (total > max) refuse("total_too_large", `A card payment can be at most ${show(max)}.`);
}

function refuse(reason: string, message: string): never {
  throw new Refusal("PRECONDITION_FAILED", `${message} You have not been charged.`, { reason });
}
