import { z } from "zod";
import { MAX_QUANTITY } from "@/lib/protocol";

export const productId = z.string().regex(/^[\w.-]{1,100}$/, "This is not a product's id.");

const QUANTITY_RULE = `The quantity must be a whole number from 1 to ${MAX_QUANTITY}.`;
export const quantity = z.int(QUANTITY_RULE).min(1, QUANTITY_RULE).max(MAX_QUANTITY, QUANTITY_RULE);

const EMAIL_RULE = "Enter an email address, such as name@example.com.";
// Any script is welcome. What could start a second address or header in a mail is not.
const EMAIL = /^[^\s\p{C}@",;:<>()\\]+@([\p{L}\p{M}\p{N}-]+\.)+[\p{L}\p{M}\p{N}-]{2,}$/u;
export const email = z
  .string(EMAIL_RULE)
  .trim()
  .toLowerCase()
  .max(254, { error: EMAIL_RULE, abort: true })
  .regex(EMAIL, EMAIL_RULE);

export const confirmationToken = z
  .string()
  .regex(/^[\w-]{1,255}$/, "This is not the id of a ConfirmationToken.");

const AMOUNT_RULE =
  "The amount must be a whole number above zero, in the currency's smallest unit.";
export const amount = z.int(AMOUNT_RULE).min(1, AMOUNT_RULE);
