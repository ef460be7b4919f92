import type Stripe from "stripe";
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
}

/** Stored with the payment, because Stripe refuses a resend whose parameters differ. */
export interface IntentParams {
  create: Stripe.PaymentIntentCreateParams;
  confirm: Stripe.PaymentIntentConfirmParams;
}

export function intentParams(charge: {
  paymentId: string;
  orderId: string;
  installationId: string;
  amount: number;
  currency: string;
  confirmationToken: string | undefined;
  returnUrl: string;
}): IntentParams {
  return {
    create: {
      amount: charge.amount,
      currency: charge.currency,
      allowed_payment_method_types: ["card"],
      metadata: {
        payment_id: charge.paymentId,
        order_id: charge.orderId,
        installation_id: charge.installationId,
      },
    },
    confirm: { confirmation_token: charge.confirmationToken, return_url: charge.returnUrl },
  };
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
  };
}
