import { createDatabase } from "@/e2e/support/database";
import { runProcess } from "@/e2e/support/processes";
import { installLibraries } from "../install";
import { formatMs } from "../measure";
import { LARGE_INPUT_BYTES, type Results } from "../middleware/contest";
import { DUPLICATES, SLOW_HANDLER_MS } from "../middleware/duplicates";
import { startRedis } from "../middleware/redis";
import { CONCURRENCY, type Timings } from "../middleware/timings";
import type { Figure, Scenario } from "../scenario";

/** The middleware against its peers, around the same handler, with no HTTP or tRPC in front. */
export const middleware: Scenario = {
  name: "middleware",
  async run(postgresUrl) {
    await installLibraries();
    const program = await bundle("bench/middleware/libraries/main.ts");
    const [database, redis] = await Promise.all([createDatabase(postgresUrl), startRedis()]);
    if (!redis) console.log("Found no redis-server, so the peer on Redis is left out");
    const servers = JSON.stringify({ databaseUrl: database.url, redisUrl: redis?.url });
    const output = await runProcess(process.execPath, [program, servers]).finally(() =>
      Promise.all([database.drop(), redis?.stop()]),
    );
    return figuresOf(JSON.parse(String(output.trim().split("\n").at(-1))));
  },
};

/** As a production build does. tsx renames each closure as it is made, which would slow only the app. */
async function bundle(entry: string): Promise<string> {
  const file = "bench/node_modules/.cache/contest.mjs";
  const format = ["--bundle", "--platform=node", "--format=esm", "--packages=external"];
  await runProcess("bench/node_modules/.bin/esbuild", [entry, ...format, `--outfile=${file}`]);
  return file;
}

const THIRD = { atMost: 1 / 3 };

/** Each contender's measure, where less is better. */
const overBestPeer = ({ payonce, textbook, steadykey }: Timings) =>
  Number(payonce) / Math.min(Number(textbook), Number(steadykey));

const over = (timings: Timings, baseline: number | undefined): Timings =>
  Object.fromEntries(Object.entries(timings).map(([name, it]) => [name, it - Number(baseline)]));

const RIVALS = ["payonce", "textbook", "steadykey", "redis"];

const list = (timings: Timings, show: (value: number) => string, names = RIVALS) =>
  names
    .flatMap((name) => (name in timings ? `${name} ${show(Number(timings[name]))}` : []))
    .join(", ");

const perSecond = (ms: number) => `${Math.round(1000 / ms)}/s`;

function figure(name: string, value: number, detail: string, target?: Figure["target"]): Figure {
  return { name, value, unit: "×", target, detail };
}

/** The app's driver speeds up the handler too, so each is set against the handler on its own driver. */
function addedTo(timings: Timings): Timings {
  const { payonce, tunedTextbook } = over(timings, timings.tunedBare);
  return {
    ...over(timings, timings.bare),
    payonce: Number(payonce),
    tunedTextbook: Number(tunedTextbook),
  };
}

function addedLatency(name: string, timings: Timings, target?: Figure["target"]): Figure {
  const added = addedTo(timings);
  return figure(name, overBestPeer(added), list(added, formatMs), target);
}

function figuresOf(results: Results): Figure[] {
  const { early, first, large, flushes, burst, replay, replayBurst, duplicates } = results;
  const extraFlushes = over(flushes, flushes.bare);
  return [
    addedLatency("Added latency / best PostgreSQL peer's", first, THIRD),
    addedLatency(`The same with a ${LARGE_INPUT_BYTES / 1000} kB input`, large),
    addedLatency("The same in a process's first 3,000 requests", early),
    {
      name: "Extra disk flushes per request",
      // PostgreSQL also flushes by the clock, a few times a second.
      value: Number(Number(extraFlushes.payonce).toFixed(1)),
      unit: "",
      target: { atMost: 0 },
      detail: list(extraFlushes, (count) => count.toFixed(2)),
    },
    figure(
      `Throughput at ${CONCURRENCY}, middleware and driver / best PostgreSQL peer's`,
      1 / overBestPeer(burst),
      list(burst, perSecond, [...RIVALS, "bare"]),
      { atLeast: 2 },
    ),
    figure("Replay / best PostgreSQL peer's", overBestPeer(replay), list(replay, formatMs), THIRD),
    figure(
      `Replays a second at ${CONCURRENCY} / best PostgreSQL peer's`,
      1 / overBestPeer(replayBurst),
      list(replayBurst, perSecond),
    ),
    figure(
      `Last of ${DUPLICATES} duplicates / a ${SLOW_HANDLER_MS} ms handler`,
      Number(duplicates.payonce) / Number(duplicates.bare),
      list(duplicates, formatMs, [...RIVALS, "bare"]),
      { atMost: 1.05 },
    ),
    ...onTheSameDriver(results),
  ];
}

/** How much of the lead is left when the textbook algorithm gets the app's driver too. */
function onTheSameDriver({ first, burst, replay }: Results): Figure[] {
  const compare = (name: string, timings: Timings, show: (ms: number) => string, power = 1) =>
    figure(
      `${name} / the textbook's on the app's driver`,
      (Number(timings.payonce) / Number(timings.tunedTextbook)) ** power,
      list(timings, show, ["payonce", "tunedTextbook"]),
    );
  return [
    compare("Added latency", addedTo(first), formatMs),
    compare("Throughput", burst, perSecond, -1),
    compare("Replay", replay, formatMs),
  ];
}
