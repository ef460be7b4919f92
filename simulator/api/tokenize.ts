import type Stripe from "stripe";
import type { Account } from "../state/account";
import { cardError, invalidRequest } from "./errors";
import { type Means, meansNamed } from "./means";
import { rulesOf } from "./method-types";
import type { MethodData, TokenOptions } from "./params";
import type { Expiry } from "./previews";
import { accountNumbered, TEST_ROUTING_NUMBER } from "./test-accounts";
import { cardNumbered, looksLikeCardNumber } from "./test-cards";
import { createToken } from "./tokens";

/** What Stripe.js does with the details that the customer typed. */
export function tokenize(
  account: Account,
  data: MethodData,
  options: TokenOptions,
): Stripe.ConfirmationToken {
  checkBillingDetails(data);
  const { means, expiry } =
    data.type === "card"
      ? readCard(data.card, new Date(account.nowMs()))
      : { means: readBankAccount(data) ?? meansNamed(data.type), expiry: undefined };
  const typed = { expiry, billing: data.billing_details, allowRedisplay: data.allow_redisplay };
  return createToken(account, means, options, typed);
}

function checkBillingDetails({ type, billing_details: billing }: MethodData): void {
  const given = { ...billing, country: billing?.address?.country };
  const missing = rulesOf(type).needs?.find((field) => !given[field]?.trim());
  if (!missing) return;
  const path = missing === "country" ? "[address][country]" : `[${missing}]`;
  throw invalidRequest(`Your ${missing} is required for ${rulesOf(type).label}.`, {
    code: "parameter_missing",
    param: `payment_method_data[billing_details]${path}`,
  });
}

function readBankAccount({ type, sepa_debit, us_bank_account }: MethodData): Means | undefined {
  const refuse = (field: string, code: string, message: string) =>
    invalidRequest(message, { code, param: `payment_method_data[${type}][${field}]` });
  if (type === "sepa_debit") {
    const account = accountNumbered(sepa_debit?.iban ?? "");
    if (account?.type === type) return account;
    const message = "This is not a test IBAN. Use one such as AT61 1904 3002 3457 3201.";
    throw refuse("iban", "account_number_invalid", message);
  }
  if (type !== "us_bank_account") return undefined;
  if (us_bank_account?.routing_number.trim() !== TEST_ROUTING_NUMBER) {
    const message = `This is not the test routing number. Use ${TEST_ROUTING_NUMBER}.`;
    throw refuse("routing_number", "routing_number_invalid", message);
  }
  const account = accountNumbered(us_bank_account.account_number);
  if (account?.type === type) return account;
  const message = "This is not a test account number. Use one such as 000123456789.";
  throw refuse("account_number", "account_number_invalid", message);
}

function readCard(typed: MethodData["card"], now: Date): { means: Means; expiry: Expiry } {
  if (!typed || !looksLikeCardNumber(typed.number)) {
    throw cardError("Your card number is incorrect.", {
      code: "incorrect_number",
      param: "number",
    });
  }
  const card = cardNumbered(typed.number);
  if (!card) {
    throw cardError("This is not a test card. Use one such as 4242 4242 4242 4242.", {
      code: "card_declined",
      decline_code: "test_mode_live_card",
      param: "number",
    });
  }
  const expiry = readExpiry(typed.exp_month, typed.exp_year, now);
  if (!/^\d{3}$/.test(typed.cvc)) {
    throw cardError("Your card's security code is invalid.", { code: "invalid_cvc", param: "cvc" });
  }
  return { means: meansNamed(card.name), expiry };
}

function readExpiry(month: string, year: string, now: Date): Expiry {
  const badMonth = { code: "invalid_expiry_month", param: "exp_month" };
  const badYear = { code: "invalid_expiry_year", param: "exp_year" };
  if (!/^(0?[1-9]|1[0-2])$/.test(month)) {
    throw cardError("Your card's expiration month is invalid.", badMonth);
  }
  if (!/^(\d\d|\d{4})$/.test(year)) {
    throw cardError("Your card's expiration year is invalid.", badYear);
  }
  const expiry = { exp_month: Number(month), exp_year: Number(year.padStart(4, "20")) };
  if (expiry.exp_year < now.getUTCFullYear()) {
    throw cardError("Your card's expiration year is in the past.", badYear);
  }
  if (expiry.exp_year === now.getUTCFullYear() && expiry.exp_month <= now.getUTCMonth()) {
    throw cardError("Your card's expiration date is in the past.", badMonth);
  }
  return expiry;
}
