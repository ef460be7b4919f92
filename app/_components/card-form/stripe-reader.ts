import { InputError } from "@payonce/trpc/attempt";
import type { Stripe, StripeElements, StripeError } from "@stripe/stripe-js";
import type { CardReader } from "./card-form";

export function createStripeReader(stripe: Stripe, elements: StripeElements): CardReader {
  // Stripe's dialog cannot be closed from outside, so a second request joins the open one.
  let open: { clientSecret: string; closed: Promise<unknown> } | null = null;

  return {
    async collect() {
      const { error } = await elements.submit();
      if (error) throw toError(error);
    },
    async tokenize(_signal, email) {
      const { error, confirmationToken } = await stripe.createConfirmationToken({
        elements,
        params: email ? { payment_method_data: { billing_details: { email } } } : undefined,
      });
      if (error) throw toError(error);
      return confirmationToken.id;
    },
    async handleChallenge(clientSecret) {
      if (open?.clientSecret !== clientSecret) {
        const closed = stripe.handleNextAction({ clientSecret }).finally(() => {
          if (open?.closed === closed) open = null;
        });
        open = { clientSecret, closed };
      }
      // An error here proves nothing about the charge. The server reads the intent next.
      await open.closed;
      return "finished";
    },
  };
}

/** Stripe writes only these two kinds of message for customers. */
function toError({ type, message }: StripeError): Error {
  const isForCustomer = type === "card_error" || type === "validation_error";
  return isForCustomer && message ? new InputError(message) : new Error(message);
}
