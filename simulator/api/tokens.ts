import type Stripe from "stripe";
import { newId } from "../ids";
import type { Account, TokenRecord } from "../state/account";
import { invalidRequest, noSuch } from "./errors";
import type { Means } from "./means";
import { rulesOf } from "./method-types";
import type { TokenOptions } from "./params";
import { describeMeans, type Typed } from "./previews";

const TOKEN_LIFETIME_SECONDS = 12 * 60 * 60;

const ACCEPTED_MANDATE: Stripe.ConfirmationToken.MandateData = {
  customer_acceptance: { type: "online", online: { ip_address: "127.0.0.1", user_agent: null } },
};

export function createToken(
  account: Account,
  means: Means,
  options: TokenOptions = {},
  typed?: Typed,
): Stripe.ConfirmationToken {
  const created = account.nowSeconds();
  const details = describeMeans(account, means, typed);
  const token: Stripe.ConfirmationToken = {
    id: newId("ctoken"),
    object: "confirmation_token",
    created,
    expires_at: created + TOKEN_LIFETIME_SECONDS,
    livemode: false,
    mandate_data: rulesOf(means.type).flow === "debit" ? ACCEPTED_MANDATE : null,
    metadata: null,
    payment_intent: null,
    payment_method_options: null,
    payment_method_preview: { ...details, customer: null, customer_account: null },
    return_url: options.return_url ?? null,
    setup_future_usage: options.setup_future_usage ?? null,
    setup_intent: null,
    shipping: options.shipping ?? null,
    use_stripe_sdk: true,
  };
  account.tokens.put({ id: token.id, token, means: means.name, details });
  return token;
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
