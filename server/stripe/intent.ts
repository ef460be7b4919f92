import type Stripe from "stripe";
import type { Address } from "@/lib/address";
import { packRecord } from "./metadata";
import type { StripeProblem } from "./outcome";
import { idOf } from "./refund";

/** The part of a PaymentIntent that the app acts on. */
export interface Intent {
  id: string;
  status: Stripe.PaymentIntent.Status;
  amount: number;
  currency: string;
  /** Lets its holder confirm the intent. Never stored or logged. */
  clientSecret: string | undefined;
  /** What tells a declined intent from a fresh one: their status is the same. */
  lastError: StripeProblem | undefined;
  chargeId: string | undefined;
  paymentId: string | undefined;
  installationId: string | undefined;
  metadata: Stripe.Metadata;
  /** In seconds, on Stripe's clock. */
  created: number;
}

/** Stored with the payment, because Stripe refuses a resend whose parameters differ. */
export interface IntentParams {
  create: Stripe.PaymentIntentCreateParams;
  confirm: Stripe.PaymentIntentConfirmParams;
}

const MAX_DESCRIPTION_LENGTH = 1_000;

/** For Radar, dispute evidence and the search in Stripe's dashboard. */
export interface PurchaseSummary {
  description: string;
  email: string;
  shipTo?: Address;
}

export function intentParams(
  charge: PurchaseSummary & {
    paymentId: string;
    orderId: string;
    installationId: string;
    cartId?: string | null;
    digest?: string;
    amount: number;
    currency: string;
    confirmationToken: string | undefined;
    returnUrl: string;
    record: object;
  },
): IntentParams {
  const { cartId, digest, shipTo } = charge;
  return {
    create: {
      amount: charge.amount,
      currency: charge.currency,
      allowed_payment_method_types: ["card"],
      description: charge.description.slice(0, MAX_DESCRIPTION_LENGTH).toWellFormed(),
      ...(shipTo && { shipping: toShipping(shipTo) }),
      metadata: {
        payment_id: charge.paymentId,
        order_id: charge.orderId,
        installation_id: charge.installationId,
        // Not `receipt_email`, with which Stripe would send a second receipt.
        email: charge.email,
        ...(cartId && { cart_id: cartId }),
        ...(digest && { digest }),
        ...packRecord(charge.record),
      },
    },
    confirm: { confirmation_token: charge.confirmationToken, return_url: charge.returnUrl },
  };
}

function toShipping({ name = "", line1, line2, city, region, postalCode, country }: Address) {
  // Stripe reads an empty string as "unset this field".
  const [second, state, postal_code] = [line2, region, postalCode].map((it) => it || undefined);
  return { name, address: { line1, line2: second, city, state, postal_code, country } };
}

export function toIntent(intent: Stripe.PaymentIntent): Intent {
  const error = intent.last_payment_error;
  return {
    id: intent.id,
    status: intent.status,
    amount: intent.amount,
    currency: intent.currency,
    clientSecret: intent.client_secret ?? undefined,
    lastError: error
      ? { type: error.type, code: error.code, declineCode: error.decline_code }
      : undefined,
    chargeId: idOf(intent.latest_charge),
    paymentId: intent.metadata?.payment_id,
    installationId: intent.metadata?.installation_id,
    metadata: intent.metadata ?? {},
    created: intent.created,
  };
}
