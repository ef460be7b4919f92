import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { api, Cart, Outputs } from "@/app/_lib/api";
import { DEFAULT_TIMINGS } from "@/lib/attempt/retry-policy";
import { AttemptRunner } from "@/lib/attempt/runner";
import type { Attempt, Environment, Transport } from "@/lib/attempt/types";
import { systemClock } from "@/lib/attempt/waiting";
import type { Random } from "../random";
import type { PayInput, Testimony } from "./testimony";

type Output = Outputs["payments"]["resume"];

export const TIMINGS = {
  ...DEFAULT_TIMINGS,
  tryTimeoutMs: 4_000,
  firstBackoffMs: 100,
  maxBackoffMs: 1_000,
  maxRetryAfterMs: 300,
};

/** What one customer's tabs share. */
export interface Browser {
  api: typeof api;
  random: Random;
  testimony: Testimony;
  /** Aborts when the customer leaves, which closes every tab. */
  signal: AbortSignal;
  tokenize(card: string): string;
  challenge: Environment<PayInput, Output>["challenge"];
}

export type Tab = ReturnType<typeof openTab>;

/** The checkout page without React. `stored` is what its sessionStorage holds. */
export function openTab(browser: Browser, stored: Attempt<PayInput> | null = null) {
  const { testimony, signal } = browser;
  signal.throwIfAborted();
  const changes = new EventEmitter();
  let cart: Cart | undefined;
  let shownKey: string | null = null;

  const runner = new AttemptRunner<PayInput, Output>(
    {
      transport: createTransport(browser, (latest) => {
        cart = latest;
      }),
      store: {
        load: () => stored,
        save(attempt) {
          stored = attempt;
        },
      },
      clock: systemClock,
      timings: TIMINGS,
      random: browser.random.next,
      newKey: randomUUID,
      onWake: () => () => {},
      challenge: browser.challenge,
    },
    ({ key, answer, failure }) => {
      const verdict = (answer && "paid") ?? (failure && "failed");
      if (shownKey && !key && verdict) testimony.of(shownKey).verdicts.add(verdict);
      if (answer?.orderId) testimony.ordersShownAsPaid.add(answer.orderId);
      shownKey = key;
      changes.emit("change");
    },
  );
  signal.addEventListener("abort", () => runner.close());
  runner.open();

  const isAtRest = () => ["ready", "succeeded"].includes(runner.state.phase);

  return {
    runner,
    stored: () => stored,
    /** Waits until the page has stopped working, and tells whether Pay is then worth a click. */
    async offersPayment(): Promise<boolean> {
      while (!isAtRest()) await once(changes, "change", { signal });
      const { phase, failure } = runner.state;
      return phase === "ready" && Boolean(cart?.id) && failure?.reason !== "out_of_stock";
    },
    pay(card: string): void {
      signal.throwIfAborted();
      if (!cart?.id) throw new Error("This page has no cart to pay for");
      const purchase = { cartId: cart.id, expectedTotal: cart.total, email: "buyer@example.com" };
      runner.start({
        subject: cart.id,
        async prepare() {
          const input = { ...purchase, confirmationToken: browser.tokenize(card) };
          if (runner.state.key) testimony.of(runner.state.key).input = input;
          return input;
        },
      });
    },
  };
}

function createTransport(
  { api, testimony }: Browser,
  showCart: (cart: Cart) => void,
): Transport<PayInput, Output> {
  return {
    async lookUp(signal) {
      const cart = await api.cart.get.query(undefined, { signal });
      showCart(cart);
      const { id: subject, payment } = cart;
      if (payment?.status === "succeeded") testimony.ordersShownAsPaid.add(payment.orderId);
      return { subject, liveKey: payment?.status === "pending" ? payment.idempotencyKey : null };
    },
    send: (request, signal) => api.checkout.pay.mutate(request, { signal }),
    resume: (idempotencyKey, signal) => api.payments.resume.mutate({ idempotencyKey }, { signal }),
    abandon: (idempotencyKey, signal) =>
      api.payments.abandon.mutate({ idempotencyKey }, { signal }),
  };
}
