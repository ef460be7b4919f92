import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";
import { z } from "zod";
import { ensurePostgres } from "../support/runner/install";
import { build, runCommand } from "../support/runner/steps";
import { runChaos } from "./chaos";
import { SAFEGUARDS } from "./cluster";
import { CURRENCIES } from "./means";
import { failuresOf, formatReport } from "./report";

const usage = `Usage: npm run chaos -- [--checkouts 200..100000] [--seed N] [--currency ${CURRENCIES.join("|")}] [--without ${SAFEGUARDS.join("|")}] [--no-build]`;

const optionsSchema = z.object({
  // Fewer would not meet every kind of fault.
  checkouts: z.coerce.number().int().min(200).max(100_000).default(10_000),
  seed: z.coerce.number().int().default(randomInt(1_000_000)),
  currency: z.enum(CURRENCIES).default("eur"),
  without: z.enum(SAFEGUARDS).optional(),
  "no-build": z.boolean().optional(),
});

function readOptions() {
  try {
    const text = { type: "string" } as const;
    const { values } = parseArgs({
      options: {
        checkouts: text,
        seed: text,
        currency: text,
        without: text,
        "no-build": { type: "boolean" },
      },
    });
    return optionsSchema.parse(values);
  } catch {
    throw new Error(usage);
  }
}

async function main(): Promise<boolean> {
  const { "no-build": skipsBuild, ...options } = readOptions();
  const { checkouts, seed, currency, without } = options;
  if (!ensurePostgres()) throw new Error("The chaos run needs PostgreSQL 15 or later installed.");
  if (!skipsBuild && !(await build())) return false;

  console.log(
    `\n== ${checkouts} checkouts in ${currency}, seed ${seed}${without ? `, without ${without}` : ""}`,
  );
  const startedAt = performance.now();
  const elapsed = () => `${Math.round((performance.now() - startedAt) / 1000)} s`;
  const report = await runChaos({
    ...options,
    onProgress(started) {
      if (started % Math.ceil(checkouts / 10) === 0) console.log(`${started} at ${elapsed()}`);
    },
  });

  const hasPassed = Object.keys(failuresOf(report)).length === 0;
  console.log(`\n${formatReport(report)}\n`);
  console.log(`${hasPassed ? "Passed" : "Failed"} in ${elapsed()}, with seed ${seed}`);
  return hasPassed;
}

await runCommand(main);
