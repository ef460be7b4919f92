import type { Cart } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import { contentsOf } from "./repeat-purchase";

// What the checkout shares with the cart's wallets, since either can finish the other's attempt.

/** Includes the contents, so that a request which never arrived is not resent for an edited cart. */
export const subjectOf = ({ id, lines }: Pick<Cart, "id" | "lines">) =>
  `${id}:${contentsOf(lines)}`;
const cartIdOf = (subject: string | null) => subject?.split(":")[0];

export const followUpCalls = {
  resume: (idempotencyKey: string, signal: AbortSignal) =>
    api.payments.resume.mutate({ idempotencyKey }, { signal }),
  // The attempt's own cart: under a new cookie its key would look unused, and so "failed".
  abandon: (
    idempotencyKey: string,
    signal: AbortSignal,
    subject: string | null,
    input?: { confirmationToken?: string },
  ) =>
    api.payments.abandon.mutate(
      { idempotencyKey, cartId: cartIdOf(subject), confirmationToken: input?.confirmationToken },
      { signal },
    ),
};
