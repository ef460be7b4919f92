import { createAuth } from "./auth/better-auth";
import { createRunOnce } from "./idempotency/run-once";
import { createPayments } from "./payments/payments";
import { processState, type Runtime } from "./runtime";
import { settleOrder } from "./shop/orders";
import { createStripeGateway } from "./stripe/gateway";

export function createServices(runtime: Runtime) {
  const { config, db, log, installationId } = runtime;
  const stripe = createStripeGateway(config.stripe);
  return {
    ...runtime,
    auth: createAuth(db, config, log),
    runOnce: createRunOnce(db, config, log),
    payments: createPayments({
      db,
      stripe,
      log,
      installationId,
      mode: config.mode,
      onSettled: settleOrder,
    }),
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
