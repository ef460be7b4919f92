import { devNull } from "node:os";
import { destination } from "pino";
import { z } from "zod";
import { answerOnce } from "@/server/idempotency/middleware";
import { createRunOnce } from "@/server/idempotency/run-once";
import { createTimeline } from "@/server/payments/timeline";
import { createConfig } from "@/server/runtime/config";
import { createLogger } from "@/server/runtime/log";
import { readSettings } from "@/server/runtime/settings";
import type { Open, Receipt } from "./contender";

const output = z.object({ id: z.number(), amount: z.number() });
const noStripe = { secretKey: "", publishableKey: "", webhookSecret: "", apiUrl: undefined };

/** The app's middleware with its default settings, its log lines and its timeline. */
export const openPayOnce: Open = async (db) => {
  const settings = readSettings({});
  const config = createConfig(settings, noStripe, "a secret that only the benchmark uses");
  const log = createLogger(settings.LOG_LEVEL, destination(devNull));
  const timeline = createTimeline(db, log);
  const runOnce = createRunOnce({ db, config, log, observe: timeline.recordForKey });

  return {
    async send(call, handler) {
      const { data } = await answerOnce<Receipt, { ok: true; data: Receipt }>({
        runOnce,
        output,
        path: "bench.spend",
        responseHeaders: undefined,
        getRawInput: async () => call.input,
        findOwner: async () => call.customerId,
        async next(ctx) {
          await handler.before?.();
          return { ok: true, data: await ctx.finish((tx) => handler.write(tx, call)) };
        },
      });
      return data;
    },
    close: timeline.flushed,
  };
};
