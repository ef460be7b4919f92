import { rulesOf } from "@/lib/payment-methods";
import type { Choice, OrderDetails } from "./types";

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

/** A code such as `needs_response`, for people. */
export const inWords = (code: string) => code.replaceAll("_", " ");

/** Ends a line of details. A payment that charged nothing has no method, nor has one just begun. */
export const methodSuffix = (method: string | null) => (method ? ` · ${rulesOf(method).name}` : "");

export const nameIn = (choices: Choice[], code: string) =>
  choices.find((it) => it.code === code)?.name ?? code;

const CANCEL_REASONS: Record<NonNullable<OrderDetails["payment"]["cancelReason"]>, string> = {
  declined: "it was declined",
  insufficient_funds: "the account had too little money",
  expired_card: "the card had expired",
  incorrect_cvc: "the security code was wrong",
  processing_error: "the bank could not process it",
  authentication_failed: "the customer did not pass the bank's check",
  bank_refused: "the customer or their bank did not approve it",
  debit_failed: "the bank did not pay the debit",
  method_off: "that way to pay is switched off",
  method_currency: "that way to pay does not take this currency",
  method_amount: "that way to pay does not take this amount",
  method_not_savable: "that way to pay cannot be saved",
  saved_method_gone: "that way to pay is not saved in the customer's account",
  token_invalid: "the payment details could no longer be used",
  amount_too_small: "the amount was below Stripe's minimum",
  amount_too_large: "the amount was above the limit of Stripe or of that way to pay",
  provider_error: "Stripe could not process it",
  canceled: "the customer canceled it",
  interrupted: "the database restarted before it reached Stripe",
  canceled_by_shop: "staff canceled it",
  expired: "it took too long",
  hold_released: "it was left unfinished, and another customer wanted what it held",
  refunded: "its charge was returned in full",
};

export const whyNotCharged = (reason: keyof typeof CANCEL_REASONS | null) =>
  reason ? CANCEL_REASONS[reason] : "it was canceled at Stripe";

const DISPUTE_STATUSES: Record<string, string> = {
  needs_response: "needs your response",
  warning_needs_response: "an inquiry that needs your response",
  warning_under_review: "an inquiry under review",
  warning_closed: "an inquiry that has closed",
};

export const disputeStatus = (status: string) => DISPUTE_STATUSES[status] ?? inWords(status);

export const REVIEW_REASONS = {
  forgotten:
    "Stripe charged for this order, and the database then lost it in a failover or a restore. Check whether it was shipped before that.",
  mismatch:
    "What Stripe charged does not match this order, or has been partly refunded or disputed.",
};
