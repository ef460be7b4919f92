import type { Database } from "../db/client";
import type { StripeGateway } from "../stripe/gateway";
import { PERMISSIONS, type StripeCall } from "../stripe/gateway";
import type { Outcome, StripeProblem } from "../stripe/outcome";
import { type AlarmDependencies, raiseAlarm } from "./alarms";
import { failureReasonOf } from "./outcome";

/** The same gateway, which also tells staff when Stripe refuses a call for a fault of the shop's. */
export function withRefusalAlarms(
  gateway: StripeGateway,
  deps: AlarmDependencies & { db: Database },
): StripeGateway {
  const watch = (call: StripeCall) => {
    const send = gateway[call] as (...args: unknown[]) => Promise<Outcome<unknown>>;
    return async (...args: unknown[]) => {
      const outcome = await send(...args);
      const fault = outcome.kind === "refused" && describeFault(call, outcome.error);
      if (!fault) return outcome;
      const { error: problem, requestId: stripeRequestId } = outcome;
      deps.log.error({ call, problem, stripeRequestId }, "Stripe refused a call");
      await raiseAlarm(deps, { kind: "stripe_refused", ...fault }, { canRecur: true });
      return outcome;
    };
  };
  const calls = Object.keys(PERMISSIONS) as StripeCall[];
  return { ...gateway, ...Object.fromEntries(calls.map((call) => [call, watch(call)])) };
}

/** The subject is the cause and not the payment, so that one fault is one alarm. */
function describeFault(call: StripeCall, problem: StripeProblem) {
  const { status, type, code, param } = problem;
  if (status === 401) {
    const message = "Stripe refuses STRIPE_SECRET_KEY, so no payment or refund can be made.";
    return { subject: "key", message };
  }
  if (status === 403) {
    const subject = PERMISSIONS[call];
    return { subject, message: `Stripe denies STRIPE_SECRET_KEY a call that needs ${subject}.` };
  }
  // A stored 500 is Stripe's own, and an unexpected state is a race that someone else won.
  const isShopFault =
    (call === "createIntent" || call === "confirmIntent") &&
    failureReasonOf(problem) === "provider_error" &&
    status !== 402 &&
    status !== 500 &&
    code !== "payment_intent_unexpected_state";
  if (!isShopFault) return undefined;
  const cause = [code ?? type, param].filter(Boolean).join(": ");
  return {
    subject: `${call} ${code ?? type}`,
    message: `Stripe refused a payment for a reason other than the customer's (${cause}). Others may be failing too. The request logs in Stripe's dashboard say more.`,
  };
}
