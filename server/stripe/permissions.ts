import type { StripeGateway } from "./gateway";

export type StripeCall = Exclude<keyof StripeGateway, "readWebhook">;

/** What a restricted key needs for each call, by Stripe's names. Write includes read. */
export const PERMISSIONS: Record<StripeCall, string> = {
  createIntent: "payment_intent_write",
  confirmIntent: "payment_intent_write",
  cancelIntent: "payment_intent_write",
  retrieveIntent: "payment_intent_write",
  listIntents: "payment_intent_write",
  findTokenUse: "confirmation_token_read",
  createRefund: "charge_write",
  refundInFull: "charge_write",
  listRefunds: "charge_write",
  retrieveRefund: "charge_write",
  retrieveDispute: "dispute_read",
  listDisputes: "dispute_read",
  listEvents: "event_read",
};
