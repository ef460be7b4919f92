import type Stripe from "stripe";
import { newId } from "../ids";
import type { Account, TokenRecord } from "../state/account";
import { cardError, invalidRequest, noSuch } from "./errors";
import type { CardTokenParams, TokenOptions } from "./params";
import { cardNumbered, looksLikeCardNumber, type TestCard } from "./test-cards";

const TOKEN_LIFETIME_SECONDS = 12 * 60 * 60;

type Expiry = { exp_month: number; exp_year: number };

export function createToken(
  account: Account,
  card: TestCard,
  options: TokenOptions = {},
  expiry: Expiry = { exp_month: 12, exp_year: new Date(account.nowMs()).getUTCFullYear() + 1 },
  email: string | null = null,
): Stripe.ConfirmationToken {
  const created = account.nowSeconds();
  const token: Stripe.ConfirmationToken = {
    id: newId("ctoken"),
    object: "confirmation_token",
    created,
    expires_at: created + TOKEN_LIFETIME_SECONDS,
    livemode: false,
    metadata: null,
    payment_intent: null,
    payment_method_options: null,
    payment_method_preview: preview(card, expiry, email),
    return_url: options.return_url ?? null,
    setup_future_usage: options.setup_future_usage ?? null,
    setup_intent: null,
    shipping: options.shipping ?? null,
    use_stripe_sdk: true,
  };
  account.tokens.put({ id: token.id, token, card: card.name });
  return token;
}

/** What Stripe.js does with the card that the customer typed. */
export function tokenizeCard(account: Account, params: CardTokenParams): Stripe.ConfirmationToken {
  const typed = params.payment_method_data.card;
  if (!looksLikeCardNumber(typed.number)) {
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
  const expiry = readExpiry(typed.exp_month, typed.exp_year, new Date(account.nowMs()));
  if (!/^\d{3}$/.test(typed.cvc)) {
    throw cardError("Your card's security code is invalid.", { code: "invalid_cvc", param: "cvc" });
  }
  return createToken(
    account,
    card,
    params,
    expiry,
    params.payment_method_data.billing_details?.email,
  );
}

export function retrieveToken(account: Account, id: string): Stripe.ConfirmationToken {
  const record = account.tokens.get(id);
  if (!record) throw noSuch("confirmation_token", id);
  return record.token;
}

export function findUsableToken(account: Account, id: string): TokenRecord {
  const param = "confirmation_token";
  const record = account.tokens.get(id);
  if (!record) throw noSuch("confirmation_token", id, param);
  const details = { code: "payment_intent_confirmation_token_invalid", param };
  if (record.token.payment_intent) {
    throw invalidRequest("This ConfirmationToken has already been used.", details);
  }
  if (account.nowSeconds() >= (record.token.expires_at ?? Infinity)) {
    throw invalidRequest("This ConfirmationToken has expired.", details);
  }
  return record;
}

export function spendToken(account: Account, record: TokenRecord, intentId: string): void {
  const token = { ...record.token, expires_at: null, payment_intent: intentId };
  account.tokens.put({ ...record, token });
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

function preview(
  card: TestCard,
  expiry: Expiry,
  email: string | null,
): Stripe.ConfirmationToken.PaymentMethodPreview {
  return {
    type: "card",
    billing_details: { address: null, email, name: null, phone: null, tax_id: null },
    customer: null,
    customer_account: null,
    card: {
      ...expiry,
      brand: "visa",
      display_brand: "visa",
      last4: card.number.slice(-4),
      country: "US",
      funding: "credit",
      checks: null,
      generated_from: null,
      networks: { available: ["visa"], preferred: null },
      regulated_status: "unregulated",
      three_d_secure_usage: { supported: true },
      wallet: null,
    },
  };
}
