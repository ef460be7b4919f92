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

/** Null if Stripe could not be asked. A saved method that is not the payer's own has no name. */
export async function readMethod(
  deps: PaymentDependencies,
  { id, stripeParams: { create, confirm } }: Payment,
  intent?: Intent,
): Promise<string | null> {
  const { stripe } = deps;
  const { confirmation_token: token, payment_method: savedId } = confirm;
  const nameOf = async <Value>(
    send: () => Promise<Outcome<Value>>,
    pick: (value: Value) => string | false | undefined,
  ) => {
    const outcome = await askStripe(deps, id, "retrieve_method", send);
    if (outcome.kind === "ok") return pick(outcome.value) || UNNAMED_METHOD;
    return outcome.kind === "refused" ? UNNAMED_METHOD : null;
  };
  if (token)
    return nameOf(
      () => stripe.readTokenMethod(token),
      (type) => type,
    );

  // A forgotten payment has only its intent to go by.
  const methodId = savedId ?? intent?.paymentMethodId;
  if (!methodId) return UNNAMED_METHOD;
  return nameOf(
    () => stripe.retrieveMethod(methodId),
    (it) => (!savedId || it.stripeCustomerId === create.customer) && it.method,
  );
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
