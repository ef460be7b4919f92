// A tRPC app that knows nothing of the shop. Its handler has no guard of its own.
import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { initTRPC } from "@trpc/server";
import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import { eq, sql } from "drizzle-orm";
import { pgTable, text } from "drizzle-orm/pg-core";
import { afterAll, beforeAll, onTestFinished, vi } from "vitest";
import { z } from "zod";
import { createDatabase, hasPostgres } from "@/e2e/support/database";
import { createIdempotency, idempotencyKeys } from "../src/index";

export const secret = "a-secret-that-only-these-tests-use";
const effects = pgTable("effects", { scope: text(), note: text() });

/** Each has another `casing`, which must make no difference. */
export async function connect(driver, url, max = hasPostgres ? 10 : 1) {
  if (driver === "PGlite") {
    const db = (await import("drizzle-orm/pglite")).drizzle();
    return { db, close: () => db.$client.close() };
  }
  const db =
    driver === "postgres.js"
      ? (await import("drizzle-orm/postgres-js")).drizzle({
          connection: { url, max },
          casing: "snake_case",
        })
      : (await import("drizzle-orm/node-postgres")).drizzle({
          connection: { connectionString: url, max },
          casing: "camelCase",
        });
  return { db, close: () => db.$client.end() };
}

/** One database for the tests of a file or a block, which keep apart by their scopes. */
export function sharedDatabase(driver) {
  const database = { db: undefined, url: undefined };
  let end = async () => {};
  beforeAll(async () => {
    const server = driver === "PGlite" ? undefined : await createDatabase();
    const { db, close } = await connect(driver, server?.url);
    end = () => close().finally(server?.drop);
    // Its ES module build cannot be imported.
    const kit = createRequire(import.meta.url)("drizzle-kit/api");
    const [empty, tables] = [{}, { effects, idempotencyKeys }].map((it) =>
      kit.generateDrizzleJson(it),
    );
    for (const statement of await kit.generateMigration(empty, tables)) {
      await db.execute(sql.raw(statement));
    }
    Object.assign(database, { db, url: server?.url });
  });
  afterAll(() => end());
  return database;
}

export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

export const times = (count, run) => Promise.all(Array.from({ length: count }, (_, i) => run(i)));

const defaultInput = z.object({ note: z.string(), more: z.unknown().optional() });
const defaultOutput = z.object({ receipt: z.string().optional(), status: z.string().optional() });

export function createApp(
  db,
  { input = defaultInput, output = defaultOutput, trpc = {}, before = () => {}, ...options } = {},
) {
  const scope = randomUUID();
  const write = (tx, note) => tx.insert(effects).values({ scope, note });
  const writeAndFinish = ({ ctx, input }) =>
    ctx.finish(async (tx) => {
      await write(tx, input.note);
      return { receipt: randomUUID(), hidden: "not in the output" };
    });
  const handler = vi.fn(writeAndFinish);
  const [onError, onEvent] = [vi.fn(), vi.fn()];
  const t = initTRPC.create(trpc);

  /** As another process would be: it shares only the database. */
  function addInstance(overrides = {}) {
    const { idempotentProcedure, prune } = createIdempotency({
      ...{ db, secret, onError, onEvent, scope: (ctx) => ctx.userId },
      procedure: t.procedure.use(({ next }) => before() ?? next()),
      // No renewal comes within a test, so a lease that a test ends stays ended.
      leaseMs: 600_000,
      waitMs: 60_000,
      ...options,
      ...overrides,
    });
    const probe = idempotentProcedure({ input, output }).mutation((call) => handler(call));
    const router = t.router({ probe, other: probe });
    const serve = (req, context = {}) =>
      fetchRequestHandler({
        ...{ endpoint: "", router, req },
        createContext: ({ resHeaders }) => ({ userId: scope, resHeaders, ...context }),
      });

    async function send(changes = {}, { path = "probe", ...context } = {}) {
      const sent = { idempotencyKey: "key", note: "one", ...changes };
      const body = JSON.stringify(trpc.transformer?.serialize(sent) ?? sent);
      const init = { method: "POST", headers: { "content-type": "application/json" }, body };
      const response = await serve(new Request(`http://app.test/${path}`, init), context);
      const { status, headers } = response;
      const text = await response.text();
      const { result, error } = JSON.parse(text);
      const read = (value) =>
        trpc.transformer && value ? trpc.transformer.deserialize(value) : value;
      const isReplay = headers.get("idempotent-replayed") === "true";
      return { status, headers, text, isReplay, data: read(result?.data), error: read(error) };
    }
    return { send, serve, prune, router };
  }

  const first = addInstance();
  const isOurs = eq(idempotencyKeys.scope, scope);
  return {
    ...{ ...first, scope, handler, onError, onEvent, write, writeAndFinish, addInstance },
    effects: async () =>
      (await db.select().from(effects).where(eq(effects.scope, scope))).map((it) => it.note),
    rows: () => db.select().from(idempotencyKeys).where(isOurs),
    updateRows: (change) => db.update(idempotencyKeys).set(change).where(isOurs),
    deleteRows: () => db.delete(idempotencyKeys).where(isOurs),

    /** Starts a request, and stops its handler until the test lets it go on. */
    async startAndHold(then = writeAndFinish) {
      const [started, held] = [gate(), gate()];
      handler.mockImplementationOnce(async (call) => {
        started.open();
        await held.opened;
        return then(call);
      });
      const reply = first.send();
      await started.opened;
      onTestFinished(async () => {
        held.open();
        await reply;
      });
      return { reply, release: held.open };
    },
  };
}
