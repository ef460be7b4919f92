import { randomUUID } from "node:crypto";
import type Stripe from "stripe";
import type { TestContext } from "vitest";
import { type Method, offeredMethods, rulesOf, SAVED_USAGE } from "../../lib/payment-methods";
import { intentParams, type Means, toIntent } from "../../server/stripe/intent";
import { ORDER, RETURN_URL } from "../test-setup";
import { test as base, eventually, givenAccount, newKey } from "./fixtures";

/** Which of them an account can use depends on its country. */
const BUYER_COUNTRIES: Record<string, string> = { eur: "DE", usd: "US", gbp: "GB" };
const BUYER = { name: "Jenny Rosen", email: "buyer@example.com" };

/** Stripe.js puts this into a debit's token, and the test helper has no parameter for it. */
const MANDATE = {
  customer_acceptance: {
    type: "online",
    online: { ip_address: "127.0.0.1", user_agent: "PayOnce" },
  },
} as const;

/** Stripe's test values, by how their payments end. A redirect needs none. */
export const TEST_MEANS: Partial<Record<Method, Record<string, string>>> = {
  card: { succeeds: "pm_card_visa" },
  sepa_debit: {
    succeeds: "AT611904300234573201",
    fails: "AT861904300235473202",
    isReturned: "AT591904300235473203",
  },
  us_bank_account: {
    succeeds: "pm_usBankAccount_success",
    fails: "pm_usBankAccount_insufficientFunds",
    isReturned: "pm_usBankAccount_dispute",
  },
};

const saysInactive = ({ code, message }: Stripe.errors.StripeError) =>
  code === "payment_method_unactivated" || /activated/i.test(message);

/** Pays as the shop does: an unconfirmed intent with its own parameters, and a confirmation later. */
function actAsShop(stripe: Stripe["v1"], { task, skip }: Pick<TestContext, "task" | "skip">) {
  const intents = stripe.paymentIntents;

  function skipAsInactive(method: Method): never {
    task.meta.isInactive = true;
    return skip(`This account does not offer ${rulesOf(method).name}.`);
  }

  function paramsOf(methods: Method[], currency: string, means: Means) {
    return intentParams({
      ...{ ...means, amount: ORDER.amount, currency, methods, email: BUYER.email },
      ...{ paymentId: randomUUID(), orderId: randomUUID(), installationId: randomUUID() },
      ...{ returnUrl: RETURN_URL, description: "PayOnce check", record: {} },
    });
  }

  async function create(methods: Method[], currency: string, means: Means = {}) {
    return toIntent(await intents.create(paramsOf(methods, currency, means).create, newKey()));
  }

  /** Offers it beside cards, in the first currency in which the account takes it. */
  async function offer(method: Method, means: Means = {}) {
    for (const currency of Object.keys(BUYER_COUNTRIES)) {
      const methods = offeredMethods(["card", method], { ...ORDER, ...means, currency });
      if (!methods.includes(method)) continue;
      const intent = await create(methods, currency, means).catch((error) => {
        if (!saysInactive(error)) throw error;
      });
      if (intent?.methodTypes.includes(method)) return intent;
    }
    return skipAsInactive(method);
  }

  function tokenize(method: Method, currency: string, { savesMethod }: Means = {}, named?: string) {
    const given = named ?? TEST_MEANS[method]?.succeeds;
    const billing_details = { ...BUYER, address: { country: BUYER_COUNTRIES[currency] } };
    const data = { type: method, billing_details, ...(given && { [method]: { iban: given } }) };
    return stripe.testHelpers.confirmationTokens.create({
      ...(given?.startsWith("pm_") ? { payment_method: given } : { payment_method_data: data }),
      ...(savesMethod && { setup_future_usage: SAVED_USAGE }),
    });
  }

  async function confirm(id: string, means: Means, extra?: Stripe.PaymentIntentConfirmParams) {
    const { confirm: params } = paramsOf([], ORDER.currency, means);
    return intents.confirm(id, { ...params, ...extra }, newKey());
  }

  async function pay(method: Method, means: Means = {}, named?: string) {
    const created = await offer(method, means);
    const token = await tokenize(method, created.currency, means, named);
    const lacksMandate = rulesOf(method).flow === "debit" && !token.mandate_data;
    const extra = lacksMandate ? { mandate_data: MANDATE } : {};
    const intent = await confirm(created.id, { confirmationToken: token.id }, extra).catch(
      (error) => (saysInactive(error) ? skipAsInactive(method) : Promise.reject(error)),
    );
    const needsLogin = intent.next_action?.type === "verify_with_microdeposits";
    skip(Boolean(givenAccount) && needsLogin, "Stripe wants the test account verified first.");
    return { ...toIntent(intent), tokenId: token.id, nextAction: intent.next_action };
  }

  const read = async (id: string) => toIntent(await intents.retrieve(id));

  /** Stripe promises no time for a test debit to end, so one that does not is no failure. */
  async function settled(id: string) {
    const isOver = async () => {
      if ((await read(id)).status === "processing") throw new Error("Still processing.");
    };
    await eventually(isOver).catch(() => {});
    const intent = await read(id);
    const isUnseen = Boolean(givenAccount) && intent.status === "processing";
    skip(isUnseen, `Stripe still had ${id} as processing.`);
    return intent;
  }

  return { create, offer, tokenize, confirm, pay, read, settled };
}

export const test = base.extend<{ shop: ReturnType<typeof actAsShop> }>({
  shop: ({ account, task, skip }, use) => use(actAsShop(account.stripe, { task, skip })),
});
