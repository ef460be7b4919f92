import { UNNAMED_METHOD } from "@/lib/payment-methods";
import type { Intent } from "../stripe/intent";
import type { Outcome, StripeProblem } from "../stripe/outcome";
import { askStripe } from "./advance";
import type { PaymentDependencies } from "./dependencies";
import { whyNotAllowed } from "./next-step";
import { type FailureReason, failureReasonOf } from "./outcome";
import type { Payment } from "./schema";

// The browser's word on how a customer pays is never taken. It is read from Stripe.

/** An intent that allows one type can be paid in no other way, so Stripe need not be asked. */
export const soleMethod = (types: string[]) => (types.length === 1 ? types[0] : undefined);

/**
 * Null if it is not known yet. Only given the intent is a token's method called unnamed, since the
 * intent is a second way to learn it. A saved method that is not the payer's own has no name.
 */
export async function readMethod(
  deps: PaymentDependencies,
  { id, stripeParams: { create, confirm } }: Payment,
  intent?: Intent,
): Promise<string | null> {
  const { stripe } = deps;
  const { confirmation_token: token, payment_method: savedId } = confirm;
  const ask = <Value>(send: () => Promise<Outcome<Value>>) =>
    askStripe(deps, id, "retrieve_method", send);
  const hasFailed = (read?: Outcome<unknown>) => read?.kind === "busy" || read?.kind === "unknown";

  const ofToken = token ? await ask(() => stripe.readTokenMethod(token)) : undefined;
  if (ofToken?.kind === "ok" && ofToken.value) return ofToken.value;
  if (token && !intent) return null;

  const methodId = savedId ?? intent?.paymentMethodId;
  const read = methodId ? await ask(() => stripe.retrieveMethod(methodId)) : undefined;
  if (read?.kind !== "ok") return hasFailed(read) || hasFailed(ofToken) ? null : UNNAMED_METHOD;
  const isOwn = !savedId || read.value.stripeCustomerId === create.customer;
  return isOwn ? read.value.method : UNNAMED_METHOD;
}

/** Stripe says only that an intent does not allow a method. The customer is told why. */
export async function explainRefusal(
  deps: PaymentDependencies,
  payment: Payment,
  problem: StripeProblem,
): Promise<FailureReason> {
  const reason = failureReasonOf(problem, payment.method);
  const isUnexplained = reason === "provider_error" && problem.status === 400;
  if (reason !== "method_off" && !isUnexplained) return reason;
  return whyNotAllowed({ ...payment, method: await readMethod(deps, payment) }) ?? reason;
}
