import type { ChallengeEnd, Failure, Transport } from "@payonce/trpc/attempt";
import { useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useEffect, useRef, useState } from "react";
import type { CardReader } from "@/app/_components/card-form/card-form";
import type { Outputs, SavedMethod } from "@/app/_lib/api";
import type { BankWait } from "@/app/_lib/bank-visit";
import { rulesOf } from "@/lib/payment-methods";
import { useAttempt } from "./use-attempt";
import { useShop } from "./use-shop";

type Output = Outputs["checkout"]["pay"] | Outputs["payments"]["resume"];

/** Stripe refuses a token whose email it finds invalid, and an unusual address must not stop a payment. */
const PLAIN_EMAIL = /^[\w+-]+(\.[\w+-]+)*@([a-z\d]+(-+[a-z\d]+)*\.)+[a-z]{2,}$/i;

/** Has the server create the intent while the browser tokenizes. */
type HeadStart = (
  request: { idempotencyKey: string; savesMethod?: true },
  signal: AbortSignal,
) => Promise<unknown>;

/** How a payment is paid, as its procedure takes it. */
interface Means {
  confirmationToken?: string;
  savesMethod?: true;
  savedMethodId?: string;
}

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

/** What the customer has chosen to pay with: a saved method, or else the one in the form. */
function useMethodChoice() {
  const [entered, setMethod] = useState<string | undefined>(useShop().paymentMethods[0]);
  const [saved, setSaved] = useState<SavedMethod | null>(null);
  const [savesMethod, setSavesMethod] = useState(false);
  const method = saved?.method ?? entered;
  return { method, setMethod, saved, setSaved, savesMethod, setSavesMethod };
}

export type MethodChoice = ReturnType<typeof useMethodChoice>;

/** Kept in memory, and used up by its first answer, so that only a click can make the page leave. */
function useOwnClick() {
  const click = useRef<{ key: string; method?: string }>(undefined);
  useEffect(() => {
    // A page out of the back/forward cache keeps its memory.
    const forgetClick = () => {
      click.current = undefined;
    };
    window.addEventListener("pagehide", forgetClick);
    return () => window.removeEventListener("pagehide", forgetClick);
  }, []);
  return click;
}

/** Reads again whichever list of methods a refusal may have outdated. */
export function useFreshMethods(failure: Failure | null) {
  const queryClient = useQueryClient();
  const router = useRouter();
  useEffect(() => {
    const reason = failure?.reason ?? "";
    if (reason === "saved_method_gone") {
      void queryClient.invalidateQueries({ queryKey: ["saved-methods"] });
    }
    // The shop's came with the layout. Stripe refuses every token made with one that has changed.
    if (/^(method_|provider_error)/.test(reason)) router.refresh();
  }, [failure, queryClient, router]);
}

/** A keyed mutation joined to a payment form, which shows its bank challenges and leaves for redirects. */
export function useCardPayment<Input>(
  options: Transport<Input, Output> &
    Required<Pick<Transport<Input, Output>, "resume" | "abandon">> & { name: string },
) {
  const [card, onCardReady] = useState<CardReader | null>(null);
  const choice = useMethodChoice();
  const [bankWait, show] = useState<BankWait | null>(null);
  const click = useOwnClick();

  // Left out of the result, where a spread into JSX would make it React's key.
  const { key, ...attempt } = useAttempt<Input, Output>({
    ...options,
    async challenge(clientSecret, signal, answer): Promise<ChallengeEnd> {
      if (answer.status === "failed" || rulesOf(answer.method).flow !== "redirect") {
        if (!card) throw new Error("The payment form has not loaded yet");
        return card.handleChallenge(clientSecret, signal);
      }
      const { waitForBank } = await import("@/app/_lib/bank-visit");
      const clickedMethod = click.current?.key === key ? click.current.method : undefined;
      click.current = undefined;
      const handleNextAction = () => card?.handleChallenge(clientSecret, signal);
      const attemptName = options.name;
      await waitForBank({ attemptName, answer, clickedMethod, handleNextAction, show }, signal);
      return "finished";
    },
  });

  useFreshMethods(attempt.failure);

  function startWithCard(
    subject: string,
    email: string,
    inputFor: (means: Means) => Input,
    headStart?: HeadStart,
  ) {
    const { saved, method } = choice;
    if (!saved && !card) return;
    const billingEmail = email.trim().match(PLAIN_EMAIL)?.[0];
    const saving = choice.savesMethod ? { savesMethod: true as const } : {};
    attempt.start({
      subject,
      collect: saved ? undefined : card?.collect,
      async prepare(signal, key) {
        click.current = { key, method };
        if (saved || !card) return inputFor({ savedMethodId: saved?.id });
        const started = headStart?.({ idempotencyKey: key, ...saving }, signal);
        const token = card.tokenize(signal, billingEmail);
        return inputFor({ confirmationToken: await withHeadStart(started, token), ...saving });
      },
    });
  }

  return {
    ...attempt,
    isBusy: key !== null,
    hasCard: card !== null || choice.saved !== null,
    ...{ choice, bankWait, onCardReady, startWithCard },
  };
}

export type CardPayment = Omit<ReturnType<typeof useCardPayment>, "start" | "startWithCard">;
