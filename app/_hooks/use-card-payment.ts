import type { Transport } from "@payonce/trpc/attempt";
import { useState } from "react";
import type { CardReader } from "@/app/_components/card-form/card-form";
import type { Outputs } from "@/app/_lib/api";
import { useAttempt } from "./use-attempt";

type Output = Outputs["checkout"]["pay"] | Outputs["payments"]["resume"];

/** Stripe refuses a token whose email it finds invalid, and an unusual address must not stop a payment. */
const PLAIN_EMAIL = /^[\w+-]+(\.[\w+-]+)*@([a-z\d]+(-+[a-z\d]+)*\.)+[a-z]{2,}$/i;

/** Has the server create the intent while the browser tokenizes. */
type HeadStart = (idempotencyKey: string, signal: AbortSignal) => Promise<unknown>;

/** A Pay that overtakes its head start must repeat its call to Stripe, so it waits this long for it. */
const HEAD_START_WAIT_MS = 1_000;

/** Resolves to the token, once the head start has ended too or has had its time. */
export async function withHeadStart(started: Promise<unknown> | undefined, token: Promise<string>) {
  // Pay works without it, so its failure is no news.
  const ended = started?.catch(() => {});
  await token;
  await Promise.race([ended, new Promise((done) => setTimeout(done, HEAD_START_WAIT_MS))]);
  return token;
}

/** A keyed mutation joined to a card form, which shows its bank challenges. */
export function useCardPayment<Input>(
  options: Transport<Input, Output> &
    Required<Pick<Transport<Input, Output>, "resume" | "abandon">> & { name: string },
) {
  const [card, onCardReady] = useState<CardReader | null>(null);
  // Left out of the result, where a spread into JSX would make it React's key.
  const { key, ...attempt } = useAttempt<Input, Output>({
    ...options,
    async challenge(clientSecret, signal) {
      if (!card) throw new Error("The card form has not loaded yet");
      return card.handleChallenge(clientSecret, signal);
    },
  });

  function startWithCard(
    subject: string,
    email: string,
    inputFor: (confirmationToken: string) => Input,
    headStart?: HeadStart,
  ) {
    if (!card) return;
    const billingEmail = email.trim().match(PLAIN_EMAIL)?.[0];
    attempt.start({
      subject,
      collect: card.collect,
      async prepare(signal, key) {
        const started = headStart?.(key, signal);
        return inputFor(await withHeadStart(started, card.tokenize(signal, billingEmail)));
      },
    });
  }

  return {
    ...attempt,
    isBusy: key !== null,
    hasCard: card !== null,
    onCardReady,
    startWithCard,
  };
}

export type CardPayment = Omit<ReturnType<typeof useCardPayment>, "start" | "startWithCard">;
