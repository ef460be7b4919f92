import { useEffect, useEffectEvent, useState } from "react";
import type { Cart, Quote } from "@/app/_lib/api";
import { browserEnvironment } from "@/app/_lib/browser-environment";
import { api, messageOf } from "@/app/_lib/client";
import { readError } from "@/lib/attempt/reply";
import type { Failure } from "@/lib/attempt/types";
import { createPacer } from "@/lib/attempt/waiting";
import { choicesOf, type Draft, EMPTY_DRAFT } from "./draft";

/** Long enough for most gaps between keys, and for autofill to finish. */
const TYPING_PAUSE_MS = 250;

export type FirstQuote = { cartId: string; quote: Quote } | null;

interface Options {
  first: FirstQuote;
  /** A live payment holds stock and a use of its code, so a quote would find them gone. */
  isPaused: boolean;
  /** A payment may have been refused because the price has changed, so each one is followed by a quote. */
  failure: Failure | null;
}

/** Equal for two moments at which the page would ask for the same price. */
function describeQuestion(cart: Pick<Cart, "id" | "currency" | "lines">, draft: Draft, round = 0) {
  const lines = cart.lines.map((it) => [
    ...[it.productId, it.quantity, it.unitPrice],
    ...[it.stock, it.isArchived, it.requiresShipping],
  ]);
  return JSON.stringify([cart.id, cart.currency, lines, choicesOf(draft), round]);
}

/** The server's price for the cart and the draft. The last one stays until the next has come. */
export function useQuote(cart: Cart, draft: Draft, { first, isPaused, failure }: Options) {
  const question = describeQuestion(cart, draft, useFailureCount(failure));
  const [answer, setAnswer] = useState(
    () =>
      first && {
        question: describeQuestion({ ...first.quote, id: first.cartId }, EMPTY_DRAFT),
        quote: first.quote,
      },
  );
  const [trouble, setTrouble] = useState<{ message: string; fieldErrors?: object } | null>(null);
  const isCurrent = answer?.question === question;

  const ask = useEffectEvent(async (asked: string, signal: AbortSignal) => {
    const input = { cartId: cart.id ?? "", ...choicesOf(draft) };
    const pacer = createPacer(browserEnvironment, signal);
    for (;;) {
      try {
        const quote = await pacer.try((signal) => api.checkout.quote.mutate(input, { signal }));
        signal.throwIfAborted();
        return setAnswer({ question: asked, quote });
      } catch (error) {
        signal.throwIfAborted();
        const reply = readError(error, Date.now());
        const fieldErrors = reply.kind === "refused" ? reply.failure.fieldErrors : undefined;
        setTrouble({ message: messageOf(error), fieldErrors });
        // The same input would only be refused again.
        if (fieldErrors) return;
        await pacer.pause(reply.retryAfterMs);
      }
    }
  });

  const isWanted = !isCurrent && !isPaused && cart.lines.length > 0;
  useEffect(() => {
    if (!isWanted) return;
    // Aborted when the question changes, so a late reply finds nothing listening.
    const task = new AbortController();
    // `ask` rejects only once it is aborted.
    const timer = setTimeout(() => ask(question, task.signal).catch(() => {}), TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      task.abort();
      setTrouble(null);
    };
  }, [isWanted, question]);

  return { quote: answer?.quote ?? unquoted(cart), isCurrent, trouble };
}

/** Counts the attempts that reached the server and failed. */
function useFailureCount(failure: Failure | null): number {
  const [seen, setSeen] = useState({ failure, count: 0 });
  if (failure && failure !== seen.failure && failure.kind !== "not-sent") {
    setSeen({ failure, count: seen.count + 1 });
  }
  return seen.count;
}

/** Something to show on a page that was rendered while the cart was still empty. */
function unquoted({ lines, total, currency }: Cart): Quote {
  return {
    ...{ lines, currency, total, subtotal: total, discount: 0, shipping: 0, tax: 0 },
    ...{
      digest: "",
      isTaxIncluded: false,
      discountCode: null,
      shippingRate: null,
      shippingOptions: [],
    },
    ...{ needs: "nothing", needsRegion: false, needsPostalCode: false, regions: [], problems: {} },
  };
}

export type Pricing = ReturnType<typeof useQuote>;
