import Stripe from "stripe";
import { onTestFinished } from "vitest";
import { type SimulatorOptions, startSimulator } from "./index";

export const ORDER = { amount: 2000, currency: "usd" };
export const RETURN_URL = "http://127.0.0.1/return";

export function connect(url: string, apiKey: string, fetcher = fetch): Stripe["v1"] {
  const { hostname: host, port, protocol } = new URL(url);
  const isPlain = protocol === "http:";
  // Unlike the default client, this one does not resend after a reset, which would hide faults.
  const httpClient = Stripe.createFetchHttpClient(fetcher);
  return new Stripe(apiKey, {
    host,
    port: port || (isPlain ? 80 : 443),
    protocol: isPlain ? "http" : "https",
    maxNetworkRetries: 0,
    httpClient,
  }).v1;
}

/** A simulator that closes with the test, and the real SDK pointed at it. */
export async function setUp(options?: SimulatorOptions) {
  const simulator = await startSimulator(options);
  onTestFinished(() => simulator.close());
  const stripe = connect(simulator.url, simulator.secretKey);
  const pay = (card = "pm_card_visa", idempotencyKey?: string) =>
    stripe.paymentIntents.create(
      { ...ORDER, confirm: true, payment_method: card, return_url: RETURN_URL },
      { idempotencyKey },
    );
  return { simulator, stripe, intents: stripe.paymentIntents, pay };
}

const EURO_TYPES = ["card", "link", "ideal", "bancontact", "klarna", "paypal", "sepa_debit"];
export const EURO_ORDER = {
  amount: 2000,
  currency: "eur",
  allowed_payment_method_types: EURO_TYPES,
};
export const ACH_ORDER = {
  ...ORDER,
  allowed_payment_method_types: ["us_bank_account"],
  payment_method_options: { us_bank_account: { verification_method: "instant" } },
};

/** As `setUp`, with a way to pay as the shop does: an intent first, and then a token for it. */
export async function setUpMethods(options?: SimulatorOptions) {
  const parts = await setUp({ laterMs: null, ...options });
  const { simulator, intents } = parts;
  async function payWith(means: string, params: Stripe.PaymentIntentCreateParams = EURO_ORDER) {
    const { id } = await intents.create(params);
    const setupFutureUsage = params.setup_future_usage ? "off_session" : undefined;
    const confirmation_token = simulator.createToken(means, { setupFutureUsage });
    return intents.confirm(id, { confirmation_token, return_url: RETURN_URL });
  }
  const statusOf = (id: string) => simulator.intents().find((it) => it.id === id)?.status;
  return { ...parts, payWith, statusOf };
}

export function failureOf(call: Promise<unknown>) {
  return call.then(
    () => Promise.reject(new Error("The call was expected to fail.")),
    (error: Stripe.errors.StripeError) => error,
  );
}

/** As `setUp`, with one payment made, and a way to refund it. */
export async function setUpPaid(card?: string, options?: SimulatorOptions) {
  const parts = await setUp(options);
  const intent = await parts.pay(card);
  const refund = (params?: Stripe.RefundCreateParams, idempotencyKey?: string) =>
    parts.stripe.refunds.create({ payment_intent: intent.id, ...params }, { idempotencyKey });
  return { ...parts, intent, refund };
}
