import type { Endpoint } from "./routes";

const NEEDED: Partial<Record<Endpoint, string>> = {
  create_intent: "payment_intent_write",
  confirm_intent: "payment_intent_write",
  cancel_intent: "payment_intent_write",
  retrieve_intent: "payment_intent_read",
  list_intents: "payment_intent_read",
  create_refund: "charge_write",
  retrieve_refund: "charge_read",
  list_refunds: "charge_read",
  retrieve_dispute: "dispute_read",
  list_disputes: "dispute_read",
  create_token: "confirmation_token_client_write",
  retrieve_token: "confirmation_token_read",
  create_customer: "customer_write",
  list_payment_methods: "payment_method_read",
  retrieve_payment_method: "payment_method_read",
  detach_payment_method: "payment_method_write",
  list_events: "event_read",
};

/** What a restricted key lacks for an endpoint, if anything. Write includes read. */
export function missingPermission(granted: string[], endpoint: Endpoint): string | undefined {
  const needed = NEEDED[endpoint];
  const isGranted = granted.some((it) => it === needed || it === needed?.replace(/read$/, "write"));
  return isGranted ? undefined : needed;
}
