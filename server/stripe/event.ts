import type Stripe from "stripe";
import { z } from "zod";

/** The ones that are also fetched. The reconciler finds the rest from the payments' own rows. */
export const LISTED_EVENT_TYPES = [
  "payment_intent.succeeded",
  // A debit is read only once a day, so this brings the news that it has failed.
  "payment_intent.payment_failed",
  "refund.created",
  "refund.updated",
  "refund.failed",
  "charge.dispute.created",
  "charge.dispute.updated",
  "charge.dispute.closed",
  "charge.dispute.funds_withdrawn",
  "charge.dispute.funds_reinstated",
] as const;

/** What to subscribe the webhook endpoint to. */
export const EVENT_TYPES = [
  ...LISTED_EVENT_TYPES,
  "payment_intent.created",
  "payment_intent.requires_action",
  "payment_intent.processing",
  "payment_intent.canceled",
  "charge.refunded",
] as const;

/** Only ids are read from an event, so the API version that it is written in does not matter. */
const stripeEvent = z
  .object({
    id: z.string(),
    type: z.enum(EVENT_TYPES),
    created: z.number().catch(0),
    data: z.object({
      object: z.object({
        id: z.string(),
        payment_intent: z.string().nullish(),
        metadata: z
          .object({ installation_id: z.string(), payment_id: z.uuid() })
          .partial()
          .catch({}),
      }),
    }),
  })
  .transform(({ data: { object }, ...event }) => ({
    ...event,
    objectId: object.id,
    intentId: object.payment_intent ?? object.id,
    installationId: object.metadata.installation_id,
    paymentId: object.metadata.payment_id,
  }));

export type StripeEvent = z.infer<typeof stripeEvent>;

/** Undefined for an event that the app has no use for. */
export function toEvent(event: Stripe.Event): StripeEvent | undefined {
  return stripeEvent.safeParse(event).data;
}
