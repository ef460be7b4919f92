import { devNull } from "node:os";
import { destination } from "pino";
import { z } from "zod";
import { createKeys } from "@/server/idempotency/key";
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
  const keys = createKeys({ db, config, log }, timeline.recordForKey);

  return {
    async send(call, handler) {
      const { answer } = await keys.runOnce({
        scope: call.customerId,
        path: "bench.spend",
        input: call.input,
        parseOutput: (value) => output.parse(value),
        async run(ctx) {
          await handler.before?.();
          return ctx.finish((tx) => handler.write(tx, call));
        },
      });
      return (answer as { data: Receipt }).data;
    },
    close: timeline.flushed,
  };
};
