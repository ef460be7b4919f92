import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { Answer, Attempt, Failure, Transport } from "@payonce/trpc/attempt";
import { AttemptRunner, systemClock } from "@payonce/trpc/attempt";
import type { Means } from "../means";
import { type Browser, TIMINGS } from "./browsers";
import type { Sent } from "./testimony";

type Output = Answer & { orderId?: string | null; redirectUrl?: string };

interface Offer<Input> {
  subject: string;
  fillIn(means: Means): Input;
  headStart?(key: string, input: Input, signal: AbortSignal): Promise<unknown>;
}

/** One of the shop's pages that move money, without React. */
export interface Page<Input> {
  transport: Transport<Input, Output>;
  /** What a click would ask for now, if one is worth making after the last `failure`. */
  offer(failure: Failure | null): Offer<Input> | undefined;
}

export interface Tab {
  runner: Pick<AttemptRunner<unknown, Output>, "state" | "cancel" | "close">;
  /** Opens a tab with a copy of this one's sessionStorage, as a reload also does. */
  duplicate(): Tab;
  /** Waits until the page has stopped working, and tells whether its button is worth a click. */
  offersPayment(): Promise<boolean>;
  pay(means: Means): void;
}

/** `stored` is what the tab's sessionStorage holds. */
export function openTab<Input extends Sent>(
  browser: Browser,
  loadPage: (browser: Browser) => Page<Input>,
  stored: Attempt<Input> | null = null,
): Tab {
  const { testimony, signal } = browser;
  signal.throwIfAborted();
  const { transport, offer } = loadPage(browser);
  const changes = new EventEmitter();
  let shownKey: string | null = null;

  const runner = new AttemptRunner<Input, Output>(
    {
      transport,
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
      if (shownKey && !key) testimony.noteShown(shownKey, answer, failure);
      if (answer?.orderId && answer.status === "succeeded")
        testimony.ordersShownAsPaid.add(answer.orderId);
      shownKey = key;
      changes.emit("change");
    },
  );
  signal.addEventListener("abort", () => runner.close());
  runner.open();

  function record(idempotencyKey: string, input: Input): void {
    const resend = () =>
      transport.send({ ...input, idempotencyKey }, AbortSignal.timeout(TIMINGS.tryTimeoutMs));
    Object.assign(testimony.of(idempotencyKey), { input, resend });
  }

  const isAtRest = () => ["ready", "succeeded"].includes(runner.state.phase);

  return {
    runner,
    duplicate: () => openTab(browser, loadPage, stored),
    async offersPayment() {
      while (!isAtRest()) await once(changes, "change", { signal });
      return runner.state.phase === "ready" && Boolean(offer(runner.state.failure));
    },
    pay(means) {
      signal.throwIfAborted();
      const offered = offer(runner.state.failure);
      if (!offered) throw new Error("This page has nothing to pay for");
      runner.start({
        subject: offered.subject,
        async prepare(signal, key) {
          const input = offered.fillIn(means);
          const { headStart } = offered;
          if (headStart && input.confirmationToken)
            await browser.giveHeadStart(() => headStart(key, input, signal));
          signal.throwIfAborted();
          record(key, input);
          return input;
        },
      });
    },
  };
}
