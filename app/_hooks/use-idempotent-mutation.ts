import { useEffect, useRef, useState } from "react";
import { describeAttempt, type Noun, WORDS } from "@/app/_lib/attempt-notice";
import { browserEnvironment } from "@/app/_lib/browser-environment";
import { AttemptRunner, INITIAL_STATE, type Intention } from "@/lib/attempt/runner";
import { createAttemptStore } from "@/lib/attempt/store";
import type { Answer, AttemptState, Environment, Phase, Transport } from "@/lib/attempt/types";
import { useOnline } from "./use-online";

interface Options<Input, Output extends Answer> extends Transport<Input, Output> {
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
 * The hook behind every keyed mutation. It bypasses React Query, whose retries and offline
 * pausing would be a second policy on top of the one in lib/attempt.
 */
export function useIdempotentMutation<Input, Output extends Answer>(
  options: Options<Input, Output>,
) {
  const latest = useRef(options);
  useEffect(() => {
    latest.current = options;
  });

  const [state, setState] = useState<AttemptState<Output>>(INITIAL_STATE);
  const [runner] = useState(() => {
    const environment: Environment<Input, Output> = {
      ...browserEnvironment,
      store: createAttemptStore(`payonce:${options.name}`, () => sessionStorage),
      transport: {
        lookUp: (signal) => latest.current.lookUp(signal),
        send: (request, signal) => latest.current.send(request, signal),
        resume: (key, signal) => latest.current.resume(key, signal),
        abandon: (key, signal, subject) => latest.current.abandon(key, signal, subject),
      },
      challenge: async (secret, signal) => latest.current.challenge?.(secret, signal) ?? "finished",
    };
    return new AttemptRunner(environment, setState);
  });

  useEffect(() => {
    // A page out of the back/forward cache still believes what was true when it was left.
    const onPageShow = (event: PageTransitionEvent) => event.persisted && runner.open();
    window.addEventListener("pageshow", onPageShow);
    const stopWatching = browserEnvironment.onWake(() => runner.refresh());
    runner.open();
    return () => {
      window.removeEventListener("pageshow", onPageShow);
      stopWatching();
      runner.close();
    };
  }, [runner]);

  const { noun = "payment" } = options;
  return {
    ...state,
    notice: describeAttempt(state, useOnline(), noun),
    cancelLabel: WORDS[noun].cancel,
    canStart: state.phase === "ready",
    canCancel: CANCELABLE.includes(state.phase),
    start: (intention: Intention<Input>) => runner.start(intention),
    cancel: () => runner.cancel(),
    reset: () => runner.reset(),
  };
}
