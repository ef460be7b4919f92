import type Stripe from "stripe";
import type { Address } from "@/lib/address";
import {
  INSTANT_VERIFICATION,
  type Method,
  SAVED_USAGE,
  verifiesBankAccounts,
} from "@/lib/payment-methods";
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
  /** The bank's page, while it waits for the customer. As secret as `clientSecret`. */
  redirectUrl: string | undefined;
  methodTypes: string[];
  paymentMethodId: string | undefined;
  stripeCustomerId: string | undefined;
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

/** What the customer pays with: a token, or a method that they saved. */
export interface Means {
  confirmationToken?: string;
  savedMethodId?: string;
  /** The customer has agreed to have the token's method kept. */
  savesMethod?: boolean;
  /** Needed to save a method, and to pay with a saved one. */
  stripeCustomerId?: string;
}

export function intentParams(
  charge: PurchaseSummary &
    Means & {
      paymentId: string;
      orderId: string;
      installationId: string;
      cartId?: string | null;
      digest?: string;
      amount: number;
      currency: string;
      methods: Method[];
      returnUrl: string;
      record: object;
    },
): IntentParams {
  const { cartId, digest, shipTo, methods, stripeCustomerId, savedMethodId } = charge;
  return {
    create: {
      amount: charge.amount,
      currency: charge.currency,
      allowed_payment_method_types: methods,
      ...(verifiesBankAccounts(methods) && { payment_method_options: INSTANT_VERIFICATION }),
      ...(stripeCustomerId && { customer: stripeCustomerId }),
      ...(charge.savesMethod && { setup_future_usage: SAVED_USAGE }),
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
    confirm: {
      ...(savedMethodId
        ? // A token asks for this itself. Without it, 3-D Secure would leave the page.
          { payment_method: savedMethodId, use_stripe_sdk: true }
        : { confirmation_token: charge.confirmationToken }),
      return_url: charge.returnUrl,
    },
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
    redirectUrl: intent.next_action?.redirect_to_url?.url ?? undefined,
    methodTypes: intent.payment_method_types ?? [],
    paymentMethodId: idOf(intent.payment_method ?? error?.payment_method ?? null),
    stripeCustomerId: idOf(intent.customer),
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
