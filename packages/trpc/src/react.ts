"use client";

export { AttemptRunner, InputError, type Intention } from "./browser/runner.ts";
export type * from "./browser/types.ts";
export { type AttemptOptions, useAttempt } from "./browser/use-attempt.ts";
export {
  type IdempotentMutation,
  type MutationOptions,
  useIdempotentMutation,
} from "./browser/use-idempotent-mutation.ts";
