import type { Failure } from "@payonce/trpc/attempt";
import { browserEnvironment, readError, retryDelayMs, withTimeout } from "@payonce/trpc/attempt";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { describeShortage, SHORTAGE_POLL_MS } from "@/app/_hooks/use-cart";
import type { Cart, Quote } from "@/app/_lib/api";
import { api, fieldErrorsOf, messageOf } from "@/app/_lib/client";
import { type Choices, choicesOf, type Draft, EMPTY_DRAFT } from "./draft";

/** Long enough for most gaps between keys, and for autofill to finish. */
const TYPING_PAUSE_MS = 250;

export const QUOTE_QUERY = "quote";

export type FirstQuote = { cartId: string; quote: Quote } | null;

/** A quote that the page has shown, with what it was asked for. */
export interface ShownQuote {
  quoteKey: string;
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

/** All that the price depends on, as a query key. A failed payment changes it too. */
function quoteKeyOf(cart: Pick<Cart, "id" | "currency" | "lines">, choices: Choices, failures = 0) {
  const lines = cart.lines.map((it) => [
    ...[it.productId, it.quantity, it.unitPrice],
    ...[it.stock, it.isArchived, it.requiresShipping],
  ]);
  return JSON.stringify([cart.id, cart.currency, lines, choices, failures]);
}

/** The server's price for the cart and the draft. The last one stays until the next has come. */
export function useQuote(cart: Cart, draft: Draft, { first, isPaused, failure }: Options) {
  const choices = choicesOf(draft);
  const quoteKey = quoteKeyOf(cart, choices, useFailureCount(failure));
  const [kept, keep] = useState(() => (first ? [showFirst(first)] : []));
  const last = kept.at(-1);

  const { data, error, failureReason, refetch } = useQuery({
    queryKey: [QUOTE_QUERY, quoteKey],
    async queryFn({ signal }): Promise<ShownQuote> {
      // A debounce: a change of key aborts this query, so only the last of several edits is sent.
      await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
      signal.throwIfAborted();
      const quote = await api.checkout.quote.mutate(
        { cartId: cart.id ?? "", ...choices },
        withTimeout(),
      );
      return { quoteKey, choices, quote };
    },
    enabled: !isPaused && cart.lines.length > 0,
    initialData: last?.quoteKey === quoteKey ? last : undefined,
    // The attempt's look-up invalidates it if the cart is still unpaid. Old keys are not cached.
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
    /** The quotes shown since Pay was last pressed, oldest first. */
    shown,
    accept: () => keep(shown.slice(-1)),
    renew: () => void refetch({ cancelRefetch: false }),
  };
}

function showFirst({ cartId, quote }: NonNullable<FirstQuote>): ShownQuote {
  const choices = choicesOf(EMPTY_DRAFT);
  return { quoteKey: quoteKeyOf({ ...quote, id: cartId }, choices), choices, quote };
}

/** Not with a refused code, since each quote would count as another guess at one. */
const isWorthPolling = ({ lines, problems }: Quote) =>
  lines.some(describeShortage) && !problems.discountCode;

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
