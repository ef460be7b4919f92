import { useEffect, useRef, useState } from "react";
import { describeAttempt, type Noun, WORDS } from "@/app/_lib/attempt-notice";
import { browserEnvironment } from "@/app/_lib/browser-environment";
import { AttemptRunner, INITIAL_STATE, type Intention } from "@/lib/attempt/runner";
import { createTabStore } from "@/lib/attempt/store";
import type {
  Answer,
  AttemptState,
  Environment,
  Failure,
  Phase,
  Transport,
} from "@/lib/attempt/types";
import { useOnline } from "./use-online";

export interface AttemptOptions<Input, Output extends Answer> extends Transport<Input, Output> {
  /** Names the attempt in sessionStorage. Read once: remount the component to change it. */
  name: string;
  /** What the notices call it. A payment, unless given. */
  noun?: Noun;
  /** Shows the bank's challenge. A mutation that has none can leave it out. */
  challenge?: Environment<Input, Output>["challenge"];
}

/** Not `sending`: a Cancel button that appears with the first click could catch the second. */
const CANCELABLE: Phase[] = ["retrying", "confirming", "challenge"];

/**
 * An `AttemptRunner` as React state. It bypasses React Query, whose retries and offline
 * pausing would be a second policy on top of the one in lib/attempt.
 */
export function useAttempt<Input, Output extends Answer>(options: AttemptOptions<Input, Output>) {
  const latest = useRef(options);
  useEffect(() => {
    latest.current = options;
  });

  const [state, setState] = useState<AttemptState<Output>>(INITIAL_STATE);
  const [runner] = useState(() => {
    const environment: Environment<Input, Output> = {
      ...browserEnvironment,
      store: createTabStore(options.name),
      transport: {
        lookUp: (signal) => latest.current.lookUp(signal),
        send: (...call) => latest.current.send(...call),
        get resume() {
          return latest.current.resume;
        },
        get abandon() {
          return latest.current.abandon;
        },
      },
      challenge: async (secret, signal) => latest.current.challenge?.(secret, signal) ?? "finished",
    };
    return new AttemptRunner(environment, setState);
  });

  useEffect(() => {
    // A page out of the back/forward cache still believes what was true when it was left.
    const onPageShow = (event: PageTransitionEvent) => event.persisted && runner.open();
    const onPageHide = () => runner.close();
    window.addEventListener("pageshow", onPageShow);
    window.addEventListener("pagehide", onPageHide);
    const stopWatching = browserEnvironment.onWake(() => runner.refresh());
    runner.open();
    return () => {
      window.removeEventListener("pageshow", onPageShow);
      window.removeEventListener("pagehide", onPageHide);
      stopWatching();
      runner.close();
    };
  }, [runner]);

  const { noun = "payment" } = options;
  const isOnline = useOnline();
  const noticeWith = (failure: Failure | null) =>
    describeAttempt({ ...state, failure }, isOnline, noun);
  return {
    ...state,
    notice: noticeWith(state.failure),
    /** For a page that can tell when the cause of a failure has been put right. */
    noticeWith,
    cancelLabel: WORDS[noun].cancel,
    canStart: state.phase === "ready",
    canCancel: options.abandon !== undefined && CANCELABLE.includes(state.phase),
    start: (intention: Intention<Input>) => runner.start(intention),
    cancel: () => runner.cancel(),
    reset: () => runner.reset(),
  };
}
