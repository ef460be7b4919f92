import { randomUUID } from "node:crypto";
// With its extension, so that plain Node can load this module too, as the browser tests do.
import { after } from "next/server.js";
import { createAuth } from "./auth/better-auth";
import type { Customer } from "./auth/customers";
import { createRateLimits } from "./auth/rate-limit";
import { createVisitors } from "./auth/visitor";
import { preferCartOf } from "./cart/merge";
import { createKeys } from "./idempotency/key";
import { createOutbox } from "./mail/outbox";
import { createConsequences } from "./orders/consequences";
import { completeDisputes } from "./payments/disputes";
import { createEvents } from "./payments/events";
import { createPayments } from "./payments/payments";
import { createRefunds } from "./payments/refunds/refunds";
import { withRefusalAlarms } from "./payments/refusal-alarms";
import { createSavedMethods } from "./payments/saved-methods";
import { createSweep } from "./payments/sweep";
import { createTimeline } from "./payments/timeline";
import { withLogFields } from "./runtime/log";
import { processState, type Runtime } from "./runtime/runtime";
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
    keys: createKeys(runtime, timeline.recordForKey),
    payments: createPayments(paymentDependencies),
    savedMethods: createSavedMethods(paymentDependencies),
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

/** Makes a route handler of something that can move money. */
export function route(handle: (services: Services, request: Request) => Promise<Response>) {
  return async (request: Request): Promise<Response> => {
    const services = await getServices();
    const given = request.headers.get("x-request-id");
    const requestId = given && /^[\w.:-]{1,100}$/.test(given) ? given : randomUUID();
    const work = withLogFields({ requestId }, () => handle(services, request));
    // Now and at the end, since the reconciler can pause during a long request.
    services.wakeReconciler?.();
    // On SIGTERM Next waits only for clients that are still connected, unless it is given the work.
    after(work.finally(services.wakeReconciler).finally(services.timeline.flushed));
    const response = await work;
    response.headers.set("X-Request-Id", requestId);
    return response;
  };
}
