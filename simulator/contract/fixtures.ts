// The tests in this folder run against the simulator in `npm test`, and against Stripe itself in
// `npm run stripe:check`. So they use only the SDK, share an account that may hold anything else,
// and wait for whatever Stripe does later. Their names are printed as the shop's assumptions.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type Stripe from "stripe";
import { test as base, inject, vi } from "vitest";
import { LISTED_EVENT_TYPES, toEvent } from "../../server/stripe/event";
import { startSimulator } from "../index";
import { connect, failureOf, ORDER, RETURN_URL } from "../test-setup";

declare module "vitest" {
  interface ProvidedContext {
    /** Never from the environment, so that `npm test` cannot reach Stripe by accident. */
    stripeAccount?: {
      url: string;
      secretKey: string;
      publishableKey: string;
      isSimulated: boolean;
    };
  }
}

export const givenAccount = inject("stripeAccount");

const MAX_TRIES = 8;
const PATIENCE_MS = 40_000;
const POLL_MS = givenAccount ? 1_000 : 20;

/** A 429 is answered before anything is done or stored, so the same request can be sent again. */
const fetchWithinLimits: typeof fetch = async (url, init) => {
  for (let tries = 1; ; tries++) {
    const response = await fetch(url, init);
    if (response.status !== 429 || tries === MAX_TRIES) return response;
    await response.arrayBuffer();
    await sleep(100 * 2 ** tries * (0.5 + Math.random() / 2));
  }
};

export const WRONG_STATE = { status: 400, code: "payment_intent_unexpected_state" };

export const newKey = () => ({ idempotencyKey: `payonce_check_${randomUUID()}` });

/** Not the whole error, which would print a client secret. */
export async function refusalOf(call: Promise<unknown>) {
  const { statusCode, rawType, code, decline_code, charge, headers } = await failureOf(call);
  const isReplay = headers?.["idempotent-replayed"] === "true";
  return { status: statusCode, type: rawType, code, decline_code, charge, isReplay };
}

export async function winnersOf<T>(calls: Promise<T>[]): Promise<T[]> {
  const results = await Promise.allSettled(calls);
  return results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
}

/** Repeats `check` until it stops throwing. */
export const eventually = <T>(check: () => Promise<T>) =>
  vi.waitFor(check, { timeout: PATIENCE_MS, interval: POLL_MS });

/** The events of one intent, fetched and read as the reconciler does. */
export async function eventsOf(
  { stripe }: { stripe: Stripe["v1"] },
  { id, created }: Pick<Stripe.PaymentIntent, "id" | "created">,
) {
  const params = { limit: 100, created: { gte: created }, types: [...LISTED_EVENT_TYPES] };
  const events = await stripe.events.list(params).autoPagingToArray({ limit: 1_000 });
  return events.map(toEvent).filter((event) => event?.intentId === id);
}

function open(url: string, secretKey: string) {
  const stripe = connect(url, secretKey, fetchWithinLimits);
  const intents = stripe.paymentIntents;
  const create = (params?: Partial<Stripe.PaymentIntentCreateParams>, key = newKey()) =>
    intents.create(
      { ...ORDER, allowed_payment_method_types: ["card"], description: "PayOnce check", ...params },
      key,
    );
  const confirm = (id: string, card = "pm_card_visa", key = newKey()) =>
    intents.confirm(id, { payment_method: card, return_url: RETURN_URL }, key);
  return {
    stripe,
    intents,
    create,
    confirm,
    pay: async (card?: string) => confirm((await create()).id, card),
    newToken: () =>
      stripe.testHelpers.confirmationTokens.create({ payment_method: "pm_card_visa" }),
    withKey: (otherKey: string) => connect(url, otherKey, fetchWithinLimits),
  };
}

export const test = base.extend<{ account: ReturnType<typeof open> }>({
  account: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      if (givenAccount) return use(open(givenAccount.url, givenAccount.secretKey));
      const simulator = await startSimulator({ laterMs: 10 });
      await use(open(simulator.url, simulator.secretKey));
      await simulator.close();
    },
    { scope: "file" },
  ],
});
