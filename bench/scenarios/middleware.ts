import postgres from "postgres";
import { createShopDatabase } from "@/e2e/support/database";
import { runProcess } from "@/e2e/support/processes";
import { installLibraries } from "../install";
import { formatMs } from "../measure";
import { LARGE_INPUT_BYTES, type Results, type Venues } from "../middleware/contest";
import { DUPLICATES, SLOW_HANDLER_MS } from "../middleware/duplicates";
import { startRedis } from "../middleware/redis";
import { CONCURRENCY, type Timings } from "../middleware/timings";
import type { Figure, Scenario } from "../scenario";
import { LONG_DELAY_MS, startSlowLink } from "../slow-link";

/** A hosted database is a network hop away, and its flush takes about as long again. */
const HOSTED_DELAY_MS = 1;

async function slowFlushes(databaseUrl: string): Promise<void> {
  const sql = postgres(databaseUrl, { max: 1 });
  const alter = sql`alter database ${sql(String(sql.options.database))}`;
  await sql`${alter} set commit_delay = 1000`;
  await sql`${alter} set commit_siblings = 0`.finally(sql.end);
}

/** The middleware against its peers, around the same handler, with no HTTP in front. */
export const middleware: Scenario = {
  name: "middleware",
  async run(postgresUrl) {
    await installLibraries();
    const program = await bundle("bench/middleware/libraries/main.ts");
    const [local, hosted] = [
      await createShopDatabase(postgresUrl),
      await createShopDatabase(postgresUrl),
    ];
    await slowFlushes(hosted.url);
    const nearLink = await startSlowLink(hosted.url, HOSTED_DELAY_MS);
    const farLink = await startSlowLink(local.url, LONG_DELAY_MS);
    const redis = await startRedis();
    if (!redis) console.log("Found no redis-server, so the peer on Redis is left out");
    const venues: Venues = {
      databaseUrl: local.url,
      hostedUrl: nearLink.url,
      distantUrl: farLink.url,
      redisUrl: redis?.url,
    };
    const output = await runProcess(process.execPath, [program, JSON.stringify(venues)]).finally(
      () =>
        Promise.all([
          nearLink.close(),
          farLink.close(),
          local.drop(),
          hosted.drop(),
          redis?.stop(),
        ]),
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

function addedLatency(name: string, timings: Timings, target?: Figure["target"]): Figure {
  const added = over(timings, timings.bare);
  const detail = `${list(added, formatMs)}, over ${formatMs(Number(timings.bare))}`;
  return figure(name, overBestPeer(added), detail, target);
}

/** Rounded, since a timer fires late, and PostgreSQL also flushes by the clock. */
function addedCount(name: string, counts: Timings, atMost: number): Figure {
  const added = over(counts, counts.bare);
  const detail = list(added, (count) => count.toFixed(2));
  return { name, value: Math.round(Number(added.payonce)), unit: "", target: { atMost }, detail };
}

function figuresOf(results: Results): Figure[] {
  const { first, large, hosted, distant, flushes, burst, replay, duplicates } = results;
  const trips = Object.fromEntries(
    Object.entries(distant).map(([name, ms]) => [name, (ms - Number(first[name])) / LONG_DELAY_MS]),
  );
  return [
    addedLatency("Added latency, hosted / best PostgreSQL peer's", hosted, { atMost: 0.5 }),
    addedCount("Added round trips", trips, 2),
    addedCount("Added disk flushes", flushes, 0),
    addedLatency("Added latency, loopback / best PostgreSQL peer's", first, { atMost: 1 }),
    addedLatency(`The same with a ${LARGE_INPUT_BYTES / 1000} kB input`, large),
    figure(
      `Throughput at ${CONCURRENCY} / best PostgreSQL peer's`,
      1 / overBestPeer(burst),
      list(burst, perSecond, [...RIVALS, "bare"]),
      { atLeast: 1.25 },
    ),
    figure("Replay / best PostgreSQL peer's", overBestPeer(replay), list(replay, formatMs)),
    figure(
      `Last of ${DUPLICATES} duplicates / a ${SLOW_HANDLER_MS} ms handler`,
      Number(duplicates.payonce) / Number(duplicates.bare),
      list(duplicates, formatMs, [...RIVALS, "bare"]),
      { atMost: 1.05 },
    ),
  ];
}
