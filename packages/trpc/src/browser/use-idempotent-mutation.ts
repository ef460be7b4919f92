import { type ClaimedKey, jsonOnly } from "../protocol.ts";
import type { Answer, Failure, Phase } from "./types.ts";
import { type AttemptOptions, useAttempt } from "./use-attempt.ts";

interface Mutation<Request, Output> {
  mutate(
    request: Request,
    options: { signal: AbortSignal; context: { account: string | undefined } },
  ): Promise<Output>;
}

type Keyed<Request> = Request extends { idempotencyKey: infer Key }
  ? keyof ClaimedKey extends keyof Key
    ? unknown
    : "This procedure names a key, but is not an idempotentProcedure"
  : "This procedure is not an idempotentProcedure";

export interface MutationOptions<Request, Output>
  extends Pick<AttemptOptions<never, never>, "name" | "transformer" | "identify"> {
  /** From a tRPC client, such as `api.orders.create`. */
  mutation: Mutation<Request, Output> & NoInfer<Keyed<Request>>;
  /** As the server's. An output that is not final is asked for again. */
  isFinal?(output: Output): boolean;
  /**
   * Asks who is signed in. Under anyone else a key would look unused, so each send tells the
   * client's links, as `op.context.account`, under whom its attempt began.
   */
  account?(signal: AbortSignal): Promise<string | null | undefined>;
}

export interface IdempotentMutation<Input, Output> {
  /** Starts an attempt with a new key. It does nothing unless `canStart`. */
  mutate(input: Input): void;
  canStart: boolean;
  /** From the click until the attempt has ended for certain, or has been reset. */
  isBusy: boolean;
  phase: Phase;
  /** Set in the phase `succeeded`. */
  answer: Output | null;
  /** Why the last attempt was refused, until the next one starts. */
  failure: Failure | null;
  /** Stops resending, and ends in the phase `unknown`. */
  cancel(): void;
  /** Offers a new attempt after the phase `succeeded` or `unknown`. */
  reset(): void;
}

/** Runs an `idempotentProcedure` once for each click, through lost replies and reloads. */
export function useIdempotentMutation<Request, Output>(
  options: MutationOptions<Request, Output>,
): IdempotentMutation<Omit<Request, "idempotencyKey">, Output> {
  const { name, mutation, transformer = jsonOnly, isFinal = () => true } = options;
  if (!name)
    throw new TypeError("useIdempotentMutation needs a `name` to store its attempt under.");

  const attempt = useAttempt<object, Answer & { output: Output }>({
    name,
    transformer,
    identify: options.identify,
    async lookUp(signal) {
      const account = (await options.account?.(signal)) ?? undefined;
      return { subject: null, liveKey: null, account };
    },
    async send(request, signal, account) {
      const output = await mutation.mutate(request as Request, { signal, context: { account } });
      // A refusal is thrown, so a final output is a success, whatever its own `status` may say.
      return { status: isFinal(output) ? "succeeded" : "pending", output };
    },
  });

  const { key, answer, phase, failure, canStart, cancel, reset } = attempt;
  return {
    ...{ phase, failure, canStart, cancel, reset },
    answer: answer ? answer.output : null,
    isBusy: key !== null,
    mutate(input) {
      // A copy as a reload would restore it, so that every send has the same fingerprint.
      const text = JSON.stringify(transformer.serialize(input ?? {}));
      const copy = transformer.deserialize(JSON.parse(text)) as object;
      attempt.start({ subject: name, prepare: async () => copy });
    },
  };
}
