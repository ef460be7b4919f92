import type { Failure } from "@payonce/trpc/attempt";
import { browserEnvironment, readError, retryDelayMs, withDeadline } from "@payonce/trpc/attempt";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Cart, Inputs, Quote } from "@/app/_lib/api";
import { api, messageOf } from "@/app/_lib/client";
import { describeShortage, SHORTAGE_POLL_MS } from "@/app/_lib/shortage";
import { type Choices, choicesOf, type Draft, EMPTY_DRAFT } from "./draft";

/** Long enough for most gaps between keys, and for autofill to finish. */
const TYPING_PAUSE_MS = 250;

export const QUOTE_QUERY = "quote";

export type FirstQuote = { cartId: string; quote: Quote } | null;

/** A quote that the page has shown, with what it was asked for. */
export interface ShownQuote {
  question: string;
  choices: Choices;
  quote: Quote;
}

interface Options {
  first: FirstQuote;
  /** A live payment holds stock and a use of its code, so a quote would find them gone. */
  isPaused: boolean;
  /** A payment may have been refused because the price has changed, so each one is followed by a quote. */
  failure: Failure | null;
}

/** Equal for two moments at which the page would ask for the same price. */
function describeQuestion(
  cart: Pick<Cart, "id" | "currency" | "lines">,
  choices: Choices,
  round = 0,
) {
  const lines = cart.lines.map((it) => [
    ...[it.productId, it.quantity, it.unitPrice],
    ...[it.stock, it.isArchived, it.requiresShipping],
  ]);
  return JSON.stringify([cart.id, cart.currency, lines, choices, round]);
}

/** The server's price for the cart and the draft. The last one stays until the next has come. */
export function useQuote(cart: Cart, draft: Draft, { first, isPaused, failure }: Options) {
  const choices = choicesOf(draft);
  const question = describeQuestion(cart, choices, useFailureCount(failure));
  const [kept, keep] = useState(() => (first ? [showFirst(first)] : []));
  const last = kept.at(-1);

  const { data, error, failureReason, refetch } = useQuery({
    queryKey: [QUOTE_QUERY, question],
    async queryFn({ signal }): Promise<ShownQuote> {
      const quote = await fetchQuote({ cartId: cart.id ?? "", ...choices }, signal);
      return { question, choices, quote };
    },
    enabled: !isPaused && cart.lines.length > 0,
    initialData: last?.question === question ? last : undefined,
    // The look-up renews it, once it knows that the cart is still unpaid. An earlier one is not reused.
    staleTime: Infinity,
    gcTime: 0,
    refetchInterval: ({ state: { data } }) =>
      data && isWorthPolling(data.quote) ? SHORTAGE_POLL_MS : false,
    // The same input would only be refused again.
    retry: (_count, error) => !fieldErrorsOf(error),
    retryDelay(count, error) {
      const { retryAfterMs } = readError(error, Date.now());
      const { random, timings } = browserEnvironment;
      return retryDelayMs({ count, retryAfterMs, random: random() }, timings);
    },
  });
  const shown = data && data !== last ? [...kept, data] : kept;
  if (shown !== kept) keep(shown);
  const cause = data ? null : (error ?? failureReason);

  return {
    quote: shown.at(-1)?.quote ?? unquoted(cart),
    isCurrent: data !== undefined,
    trouble: cause && { message: messageOf(cause), fieldErrors: fieldErrorsOf(cause) },
    /** Oldest first, since the customer last agreed to one. */
    shown,
    accept: () => keep(shown.slice(-1)),
    renew: () => void refetch({ cancelRefetch: false }),
  };
}

function showFirst({ cartId, quote }: NonNullable<FirstQuote>): ShownQuote {
  const choices = choicesOf(EMPTY_DRAFT);
  return { question: describeQuestion({ ...quote, id: cartId }, choices), choices, quote };
}

/** `signal` aborts when the question changes, so only the last of several quick edits is sent. */
async function fetchQuote(input: Inputs["checkout"]["quote"], signal: AbortSignal) {
  const { clock, timings } = browserEnvironment;
  await new Promise<void>((resolve) => clock.setTimer(resolve, TYPING_PAUSE_MS));
  return withDeadline({ clock, signal, timeoutMs: timings.tryTimeoutMs }, (signal) =>
    api.checkout.quote.mutate(input, { signal }),
  );
}

/** Not with a refused code, since each quote would count as another guess at one. */
const isWorthPolling = ({ lines, problems }: Quote) =>
  lines.some(describeShortage) && !problems.discountCode;

function fieldErrorsOf(error: unknown) {
  const reply = readError(error, Date.now());
  return reply.kind === "refused" ? reply.failure.fieldErrors : undefined;
}

/** Counts the attempts that reached the server and failed. */
function useFailureCount(failure: Failure | null): number {
  const [seen, setSeen] = useState({ failure, count: 0 });
  if (!failure || failure === seen.failure || failure.kind === "not-sent") return seen.count;
  setSeen({ failure, count: seen.count + 1 });
  return seen.count + 1;
}

/** Something to show on a page that was rendered while the cart was still empty. */
function unquoted({ lines, total, currency }: Cart): Quote {
  return {
    ...{ lines, currency, total, subtotal: total, discount: 0, shipping: 0, tax: 0, digest: "" },
    ...{ isTaxIncluded: false, discountCode: null, shippingRate: null, shippingOptions: [] },
    ...{ needs: "nothing", needsRegion: false, needsPostalCode: false, regions: [], problems: {} },
  };
}

export type Pricing = ReturnType<typeof useQuote>;
