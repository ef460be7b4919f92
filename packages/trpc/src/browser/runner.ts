import { readError } from "./reply.ts";
import { mustAbandon } from "./retry-policy.ts";
import { failedOver, settle } from "./settle.ts";
import type {
  Answer,
  Attempt,
  AttemptState,
  Environment,
  Failure,
  Outcome,
  Standing,
} from "./types.ts";
import { createPacer, type Pacer, withDeadline } from "./waiting.ts";

export const INITIAL_STATE: AttemptState<never> = {
  phase: "checking",
  key: null,
  answer: null,
  failure: null,
  earlierAnswer: null,
};

const INTERRUPTED: Failure = {
  kind: "not-sent",
  message: "The page was reloaded or left before it was sent.",
};

/** Thrown while an attempt is prepared, with a message that is fit to show. */
export class InputError extends Error {}

export interface Intention<Input> {
  subject: string;
  /** Whatever waits for the customer, such as a wallet's sheet. Called within the click. */
  collect?(): Promise<void>;
  /** Builds the request, which is where the card is tokenized. Called once for each key. */
  prepare(signal: AbortSignal, key: string): Promise<Input>;
}

/**
 * One tab's attempts at one keyed mutation. Only one task runs at a time, and starting another
 * aborts it, so a late reply to an old attempt finds nothing listening.
 */
export class AttemptRunner<Input, Output extends Answer> {
  state: AttemptState<Output> = INITIAL_STATE;
  private attempt: Attempt<Input> | null = null;
  /** A click with no request yet. It outlasts a failed fetch, which is how a reload can first show. */
  private unsent: Attempt<Input> | null = null;
  private account: string | undefined;
  private task = new AbortController();

  constructor(
    private readonly environment: Environment<Input, Output>,
    private readonly onState: (state: AttemptState<Output>) => void,
  ) {}

  /** Call when the page is shown. Settles a stored or live attempt before it offers a new one. */
  open(): void {
    const { store, clock, timings } = this.environment;
    const attempt = this.attempt ?? store.load();
    // The input is stored before the first send, so a key without one never left this tab.
    this.keep(attempt?.input !== undefined || attempt?.adopted ? attempt : null);
    const isNews = attempt?.interrupted && !mustAbandon(attempt, clock.now(), timings);
    const failure = isNews ? INTERRUPTED : this.state.failure;
    this.update({ phase: this.attempt ? "confirming" : "checking", answer: null, failure });
    this.run((pacer) => this.catchUp(pacer));
  }

  /** Looks for a payment that another tab has started, without taking the form away meanwhile. */
  refresh(): void {
    if (this.state.phase === "ready") this.run((pacer) => this.catchUp(pacer));
  }

  /** The click. Leaves `ready` synchronously, so a second click in the same tick does nothing. */
  start(intention: Intention<Input>): void {
    if (this.state.phase !== "ready") return;
    const { newKey, clock } = this.environment;
    const keyed = {
      key: newKey(),
      subject: intention.subject,
      startedAt: clock.now(),
      account: this.account,
    };
    this.keep(keyed);
    this.unsent = keyed;
    this.update({ phase: "preparing", failure: null });
    this.run(async (pacer) => {
      const input = await this.prepare(intention, keyed.key, pacer);
      if (input === undefined) return;
      const attempt = { ...keyed, input, account: this.account };
      this.keep(attempt);
      this.update({ phase: "sending" });
      this.conclude(await this.settle(attempt, pacer, true), pacer);
    });
  }

  /** Asks the server to stop the attempt. It ends as a success if the charge came first. */
  cancel(): void {
    if (!this.attempt || this.state.phase === "preparing") return;
    const attempt = { ...this.attempt, abandoning: true as const };
    this.keep(attempt);
    this.update({ phase: "canceling" });
    this.run(async (pacer) => {
      const outcome = await this.settle(attempt, pacer);
      this.conclude(outcome && failedOver({ kind: "canceled" }, outcome), pacer);
    });
  }

  /** Leaves a success or an unknown ending behind, for a customer who wants another on purpose. */
  reset(): void {
    if (this.state.phase !== "succeeded" && this.state.phase !== "unknown") return;
    this.keep(null);
    this.open();
  }

  /** Call when the page goes away. The attempt stays stored for the next `open`. */
  close(): void {
    this.task.abort();
    if (this.unsent) this.keep({ ...this.unsent, interrupted: true });
  }

  private async prepare({ collect, prepare }: Intention<Input>, key: string, pacer: Pacer) {
    const { clock, timings } = this.environment;
    const { signal } = pacer;
    try {
      if (collect)
        await withDeadline({ clock, signal, timeoutMs: timings.collectTimeoutMs }, collect);
      const { transport } = this.environment;
      const identify = transport.identify?.bind(transport);
      if (identify) this.account ??= await pacer.try(identify);
      const input = await pacer.try((trySignal) => prepare(trySignal, key));
      signal.throwIfAborted();
      return input;
    } catch (error) {
      signal.throwIfAborted();
      const message = error instanceof InputError ? error.message : undefined;
      if (message) this.unsent = null;
      this.keep(null);
      this.update({ phase: "ready", failure: { kind: "not-sent", message } });
      return undefined;
    }
  }

  private async catchUp(pacer: Pacer, settledKey?: string): Promise<void> {
    const { subject, liveKey, account } = await this.lookUp(pacer);
    pacer.signal.throwIfAborted();
    this.account = account;
    let attempt = this.attempt;
    if (!attempt && liveKey && liveKey !== settledKey) {
      const startedAt = this.environment.clock.now();
      attempt = { key: liveKey, subject, startedAt, account, adopted: true };
    }
    if (!attempt) return this.update({ phase: "ready" });

    // The customer has moved on to something else, so the old attempt is resolved, never resent.
    const isEarlier = subject !== null && subject !== attempt.subject;
    if (isEarlier) attempt = { ...attempt, abandoning: true };
    this.keep(attempt);
    this.update({ phase: "confirming", failure: null });
    this.conclude(await this.settle(attempt, pacer), pacer, isEarlier);
  }

  private async lookUp(pacer: Pacer): Promise<Standing> {
    for (;;) {
      try {
        return await pacer.try((signal) => this.environment.transport.lookUp(signal));
      } catch (error) {
        pacer.signal.throwIfAborted();
        const reply = readError(error, this.environment.clock.now());
        const isSignedOut = reply.kind === "refused" && reply.httpStatus === 401;
        if (this.attempt) this.update({ phase: isSignedOut ? "signed-out" : "retrying" });
        else if (this.state.phase === "checking") this.update({ phase: "unreachable" });
        await pacer.pause(reply.retryAfterMs);
      }
    }
  }

  private settle(attempt: Attempt<Input>, pacer: Pacer, isFirstSend = false) {
    return settle(this.environment, attempt, {
      pacer,
      isFirstSend,
      onChange: (changed) => this.keep(changed),
      onPhase: (phase) => {
        const staysCanceling = this.state.phase === "canceling" && phase !== "signed-out";
        if (!staysCanceling) this.update({ phase });
      },
    });
  }

  private conclude(outcome: Outcome<Output> | undefined, pacer: Pacer, isEarlier = false): void {
    pacer.signal.throwIfAborted();
    if (!outcome) {
      // It stays stored, so that a reload cannot hide the warning.
      this.update({ phase: "unknown" });
      return;
    }
    const settledKey = this.attempt?.key;
    this.keep(null);
    if ("failure" in outcome) {
      this.update({ phase: "checking", failure: isEarlier ? null : outcome.failure });
    } else if (isEarlier) {
      this.update({ phase: "checking", earlierAnswer: outcome.answer });
    } else {
      this.update({ phase: "succeeded", answer: outcome.answer });
      return;
    }
    // The price may have changed, or another tab may be paying by now.
    this.run((next) => this.catchUp(next, settledKey));
  }

  private run(work: (pacer: Pacer) => Promise<void>): void {
    this.task.abort();
    const task = new AbortController();
    this.task = task;
    work(createPacer(this.environment, task.signal))
      .catch((error) => {
        if (!task.signal.aborted) throw error;
      })
      .finally(() => task.abort());
  }

  private keep(attempt: Attempt<Input> | null): void {
    this.attempt = attempt;
    if (attempt) this.unsent = null;
    this.environment.store.save(attempt);
  }

  private update(change: Partial<AttemptState<Output>>): void {
    this.state = { ...this.state, ...change, key: this.attempt?.key ?? null };
    this.onState(this.state);
  }
}
