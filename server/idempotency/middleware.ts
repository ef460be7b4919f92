import type { z } from "zod";
import { Refusal } from "../refusal";
import { decodeAnswer } from "./answer";
import { fingerprintOf, type KeyedRequest } from "./key";
import type { Fence } from "./run-as-owner";
import type { RunOnce } from "./run-once";

/** What the middleware adds to a handler's `ctx`. */
export interface KeyedContext<Output = unknown> extends Fence<Output> {
  request: KeyedRequest;
}

type NextResult = { ok: true; data: unknown } | { ok: false; error: Error };

interface Call<Output, Result extends NextResult> {
  ctx: { customerId: string; responseHeaders?: Headers; services: { runOnce: RunOnce } };
  path: string;
  input: unknown;
  getRawInput(): Promise<unknown>;
  next(options: { ctx: KeyedContext<Output> }): Promise<Result>;
}

/** The tRPC middleware. It must come after the whole input has been validated. */
export async function answerOnce<Output, Result extends NextResult>(
  { ctx, path, getRawInput, next }: Call<Output, Result>,
  output: z.ZodType,
): Promise<Result> {
  const input = (await getRawInput()) as { idempotencyKey: string };
  const request = {
    customerId: ctx.customerId,
    key: input.idempotencyKey,
    fingerprint: fingerprintOf(path, input),
  };

  const { answer, isReplay } = await ctx.services.runOnce(request, {
    parseOutput: (value) => output.parse(value),
    async run(fence) {
      const result: NextResult = await next({ ctx: { request, ...fence } });
      if (!result.ok) throw result.error;
      return result.data;
    },
  });

  if (isReplay) ctx.responseHeaders?.set("Idempotent-Replayed", "true");
  const decoded = decodeAnswer(answer);
  if ("refusal" in decoded) {
    throw new Refusal(decoded.refusal.code, decoded.refusal.message, decoded.refusal.data);
  }
  // tRPC's marker is only a type brand, which is what lets a replay skip `next`.
  return { ok: true, data: decoded.data, marker: "middlewareMarker" } as unknown as Result;
}
