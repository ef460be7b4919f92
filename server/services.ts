import { createAuth } from "./auth/better-auth";
import { createHourlyLimit } from "./auth/rate-limit";
import { createRunOnce } from "./idempotency/run-once";
import { createEvents } from "./payments/events";
import { createPayments } from "./payments/payments";
import { createTimeline } from "./payments/timeline";
import { processState, type Runtime } from "./runtime";
import { settleOrder } from "./shop/orders";
import { createStripeGateway } from "./stripe/gateway";

export function createServices(runtime: Runtime) {
  const { config, db, log } = runtime;
  const stripe = createStripeGateway(config.stripe);
  const timeline = createTimeline(db, log);
  const paymentDependencies = { ...runtime, stripe, timeline, onSettled: settleOrder };
  return {
    ...runtime,
    stripe,
    timeline,
    auth: createAuth(db, config, log),
    limitGuests: createHourlyLimit(
      db,
      "guests",
      config.limits.guestsPerAddress,
      "Too many carts were started from your network.",
    ),
    runOnce: createRunOnce({ ...runtime, observe: timeline.recordForKey }),
    payments: createPayments(paymentDependencies),
    events: createEvents(paymentDependencies),
  };
}

export type Services = ReturnType<typeof createServices>;

// Kept with the module and not the process, so that `next dev` picks up edits to server code.
let services: Promise<Services> | undefined;

export function getServices(): Promise<Services> {
  if (!processState.payonceRuntime) {
    throw new Error("The server has not started. In a page, `await connection()` first.");
  }
  services ??= processState.payonceRuntime.then(createServices);
  return services;
}
