import { useEffect, useRef, useState } from "react";
import type { Transformer } from "../protocol.ts";
import { browserEnvironment } from "./environment.ts";
import { AttemptRunner, INITIAL_STATE, type Intention } from "./runner.ts";
import { createTabStore } from "./store.ts";
import type { Answer, AttemptState, Environment, Phase, Transport } from "./types.ts";

export interface AttemptOptions<Input, Output extends Answer> extends Transport<Input, Output> {
  /** Names the attempt in sessionStorage. Read once: remount the component to change it. */
  name: string;
  /** The tRPC client's, if it has one. It keeps a `Date` or a `Map` through a reload. */
  transformer?: Transformer | undefined;
  /** Shows the bank's challenge. A mutation that has none can leave it out. */
  challenge?: Environment<Input, Output>["challenge"];
}

/** Not `sending`: a Cancel button that appears with the first click could catch the second. */
const CANCELABLE: Phase[] = ["retrying", "confirming", "challenge"];

/**
 * An `AttemptRunner` as React state. It bypasses React Query, whose retries and offline
 * pausing would be a second policy on top of the runner's.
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
      store: createTabStore(options.name, options.transformer),
      // Read for each call, so that a retry uses the latest render's functions.
      get transport() {
        return latest.current;
      },
      challenge: async (...call) => latest.current.challenge?.(...call) ?? "finished",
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

  return {
    ...state,
    canStart: state.phase === "ready",
    canCancel: options.abandon !== undefined && CANCELABLE.includes(state.phase),
    start: (intention: Intention<Input>) => runner.start(intention),
    cancel: () => runner.cancel(),
    reset: () => runner.reset(),
  };
}
