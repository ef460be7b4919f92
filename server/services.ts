import { createAuth } from "./auth/better-auth";
import type { Customer } from "./auth/customers";
import { createRateLimits } from "./auth/rate-limit";
import { createVisitors } from "./auth/visitor";
import { createRunOnce } from "./idempotency/run-once";
import { createOutbox } from "./mail/outbox";
import { completeDisputes } from "./payments/disputes";
import { createEvents } from "./payments/events";
import { createPayments } from "./payments/payments";
import { createRefunds } from "./payments/refunds/refunds";
import { withRefusalAlarms } from "./payments/refusal-alarms";
import { createSweep } from "./payments/sweep";
import { createTimeline } from "./payments/timeline";
import { processState, type Runtime } from "./runtime";
import { preferCartOf } from "./shop/cart-merge";
import { createConsequences } from "./shop/consequences";
import { createStripeGateway } from "./stripe/gateway";

export function createServices(runtime: Runtime) {
  const { config, db, log } = runtime;
  const timeline = createTimeline(db, log);
  const outbox = createOutbox(config);
  const stripe = withRefusalAlarms(createStripeGateway(config.stripe), { db, log, outbox });
  const limits = createRateLimits(db, config);
  const base = { ...runtime, stripe, timeline, outbox, limits };
  const withConsequences = { ...base, ...createConsequences(base) };
  const sweep = createSweep(withConsequences);
  const paymentDependencies = { ...withConsequences, sweep };
  const auth = createAuth(runtime, outbox);
  return {
    ...base,
    auth,
    sweep,
    visitorOf: createVisitors(runtime, auth, limits),
    onGuestSignIn: (guest: Customer) => preferCartOf(db, guest),
    runOnce: createRunOnce({ ...runtime, observe: timeline.recordForKey }),
    payments: createPayments(paymentDependencies),
    refunds: createRefunds(paymentDependencies),
    events: createEvents(paymentDependencies),
    completeDisputes: () => completeDisputes(paymentDependencies),
  };
}

export type Services = ReturnType<typeof createServices>;

// Kept with the module and not the process, so that `next dev` picks up edits to server code.
let services: Promise<Services> | undefined;

export function getServices(): Promise<Services> {
  if (!processState.payonceRuntime) {
    throw new Error("The server has not started. In a page, `await connection()` first.");
  }
  services ??= processState.payonceRuntime().then(createServices);
  return services;
}
