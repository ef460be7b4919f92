import type { Answer, AttemptState, Failure } from "@payonce/trpc/attempt";
import { type AttemptOptions as RunnerOptions, useAttempt as useRunner } from "@payonce/trpc/react";
import { describeAttempt, type Noun, WORDS } from "@/app/_lib/attempt-notice";
import { useOnline } from "./use-browser";

export interface AttemptOptions<Input, Output extends Answer> extends RunnerOptions<Input, Output> {
  /** What the notices call it. A payment, unless given. */
  noun?: Noun;
}

/** The library's hook, with the shop's words for how the attempt stands. */
export function useAttempt<Input, Output extends Answer>(options: AttemptOptions<Input, Output>) {
  const attempt = useRunner(options);
  const state = { ...attempt, isBusy: attempt.key !== null };
  return { ...attempt, ...useNotices(state, options.noun ?? "payment") };
}

export function useNotices(
  state: Pick<AttemptState<never>, "phase" | "failure"> & { isBusy: boolean },
  noun: Noun,
) {
  const isOnline = useOnline();
  const noticeWith = (failure: Failure | null) =>
    describeAttempt({ ...state, failure }, isOnline, noun);
  return {
    notice: noticeWith(state.failure),
    /** For a page that can tell when the cause of a failure has been put right. */
    noticeWith,
    cancelLabel: WORDS[noun].cancel,
  };
}
