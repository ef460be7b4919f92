import { browserEnvironment, createTabStore } from "@payonce/trpc/attempt";
import { rulesOf } from "@/lib/payment-methods";
import type { AttemptNotice } from "./attempt-notice";

// A payment that the customer approves on another site. Only pages that meet one download this.

const NOTE = "payonce:bank-visit";
const FIRST_PAUSE_MS = 2000;
const MAX_PAUSE_MS = 5 * 60_000;

/** Each ask is a metered read at Stripe, and a customer can stay at their bank for days. */
export const pauseAfter = (asks: number) => Math.min(FIRST_PAUSE_MS * 1.5 ** asks, MAX_PAUSE_MS);

/** What a payment form shows while its payment waits at the bank. */
export interface BankWait {
  label: string;
  notice: AttemptNotice;
  /** Absent while the page is leaving. */
  offer?: { label: string; leave(): void; cancelWarning: string };
}

interface Visit {
  attemptName: string;
  answer: { paymentId: string; method?: string; redirectUrl?: string; hasOtherDetails?: true };
  /** The method that this page's own click chose, given only with the first answer to that click. */
  clickedMethod: string | undefined;
  /** Leaves by Stripe.js, for a redirect that has no address. */
  handleNextAction(): Promise<unknown> | undefined;
  show(wait: BankWait | null): void;
}

/** By the signal of the runner's task, which lasts until the outcome, a cancel or the page's end. */
const waits = new WeakMap<AbortSignal, { asks: number; unusedMethod?: string }>();

/** Leaves for the bank or offers to, and resolves when it is time to ask the server again. */
export function waitForBank(visit: Visit, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const { answer, clickedMethod, show } = visit;
  const isSameMethod = clickedMethod === answer.method;
  let wait = waits.get(signal);
  if (!wait) {
    wait = { asks: 0, unusedMethod: isSameMethod ? undefined : clickedMethod };
    waits.set(signal, wait);
    signal.addEventListener("abort", () => show(null), { once: true });
  }

  function leave() {
    noteDeparture(visit);
    if (answer.redirectUrl) location.assign(answer.redirectUrl);
    // If it fails, the page stays and goes on offering it.
    else visit.handleNextAction()?.catch(() => {});
  }

  const { name } = rulesOf(answer.method);
  const label = `Waiting for ${name}`;
  if (clickedMethod && isSameMethod && !answer.hasOtherDetails) {
    const detail = "Approve the payment there, and you'll come back here.";
    show({ label, notice: { tone: "waiting", title: `Taking you to ${name}`, detail } });
    leave();
  } else {
    const cancelWarning = `If you have already approved it with ${name}, don't cancel: the money may leave your account, and take up to 7 working days to come back.`;
    const offer = { label: `Continue to ${name}`, leave, cancelWarning };
    show({ label, notice: describeWait(name, wait.unusedMethod), offer });
  }
  return pause(pauseAfter(wait.asks++), signal);
}

function describeWait(name: string, unusedMethod: string | undefined): AttemptNotice {
  const joined = unusedMethod
    ? `It was started in another tab, so nothing was paid ${rulesOf(unusedMethod).phrase} here. `
    : "";
  return {
    tone: "waiting",
    title: `Your payment is waiting for ${name}`,
    detail: `${joined}If you have approved it, there is nothing more to do, and this page will show how it ends.`,
  };
}

/** Ends early when the tab is shown again. */
function pause(delayMs: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const stopTimer = browserEnvironment.clock.setTimer(end, delayMs);
    const stopWatching = browserEnvironment.onWake(end);
    signal.addEventListener("abort", end);
    function end() {
      stopTimer();
      stopWatching();
      signal.removeEventListener("abort", end);
      resolve();
    }
  });
}

const storedKeyOf = (attemptName: string) => createTabStore(attemptName).load()?.key;

function noteDeparture({ attemptName, answer: { paymentId } }: Visit): void {
  const path = location.pathname + location.search;
  const note = { paymentId, path, attemptName, key: storedKeyOf(attemptName) };
  try {
    sessionStorage.setItem(NOTE, JSON.stringify(note));
  } catch {
    // The page after the return then shows the outcome itself.
  }
}

/** The page that this tab left for a payment, for as long as that page has it still to settle. */
export function findPageLeftFor(paymentId: string): string | undefined {
  try {
    const note = JSON.parse(sessionStorage.getItem(NOTE) ?? "{}");
    const isUnsettled = note.key && note.key === storedKeyOf(note.attemptName);
    return note.paymentId === paymentId && isUnsettled ? note.path : undefined;
  } catch {
    return undefined;
  }
}
