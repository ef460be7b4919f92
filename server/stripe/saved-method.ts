import type Stripe from "stripe";
import { idOf } from "./refund";

/** What a customer needs to recognize a PaymentMethod, and whose it is. */
export interface SavedMethod {
  id: string;
  method: string;
  /** The card's network, or the bank. */
  brand: string | null;
  last4: string | null;
  expiry: { month: number; year: number } | null;
  /** Undefined if it was never saved, or has been removed. */
  stripeCustomerId: string | undefined;
}

export function toSavedMethod(method: Stripe.PaymentMethod): SavedMethod {
  const { id, type, card, sepa_debit: sepa, us_bank_account: ach } = method;
  return {
    id,
    method: type,
    brand: card?.brand ?? ach?.bank_name ?? null,
    last4: (card ?? sepa ?? ach)?.last4 ?? null,
    expiry: card ? { month: card.exp_month, year: card.exp_year } : null,
    stripeCustomerId: idOf(method.customer),
  };
}
