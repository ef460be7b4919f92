import type { Answer } from "@payonce/trpc/attempt";
import { type MutationOptions, useIdempotentMutation as useMutation } from "@payonce/trpc/react";
import type { Noun } from "@/app/_lib/attempt-notice";
import { api } from "@/app/_lib/client";
import { startGuest } from "@/app/_lib/start-guest";
import { isFinalAnswer, plainJson } from "@/lib/protocol";
import { type AttemptOptions, useAttempt, useNotices } from "./use-attempt";

interface Options<Request, Output>
  extends Pick<MutationOptions<Request, Output>, "name" | "mutation"> {
  /** What the notices call it. A request, unless given. */
  noun?: Noun;
}

/** For a mutation that the server can look up and abandon, such as a refund. */
export function useIdempotentMutation<Input, Output extends Answer>(
  options: AttemptOptions<Input, Output>,
): ReturnType<typeof useAttempt<Input, Output>>;
// Last, because the compiler explains a mistake by the last overload.
/** Runs an `idempotentProcedure` once for each click, through lost replies and reloads. */
export function useIdempotentMutation<Request, Output extends object>(
  options: Options<Request, Output>,
): ReturnType<typeof useShortForm<Request, Output>>;
export function useIdempotentMutation(options: object): unknown {
  // A call keeps its form from one render to the next, so the order of hooks holds.
  const useForm: (options: never) => unknown = "mutation" in options ? useShortForm : useAttempt;
  return useForm(options as never);
}

function useShortForm<Request, Output>({ noun = "request", ...options }: Options<Request, Output>) {
  const attempt = useMutation<Request, Output>({
    ...options,
    transformer: plainJson,
    isFinal: isFinalAnswer,
    account: (signal) => api.account.customerId.query(undefined, { signal }),
    identify: startGuest,
  });
  return { ...attempt, ...useNotices(attempt, noun), canCancel: false };
}
