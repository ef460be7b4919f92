import { setTimeout as sleep } from "node:timers/promises";
import { TRPCError } from "@trpc/server";
import { sql } from "drizzle-orm";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { hasPostgres } from "@/e2e/support/database";
import { idempotencyKeys, keyReused } from "../src/index";
import { connect, createApp, gate, sharedDatabase, times } from "./app";

const EXPIRED = { leaseExpiresAt: new Date(0) };
const DRIVERS = [...(hasPostgres ? ["postgres.js", "node-postgres"] : []), "PGlite"];

describe.each(DRIVERS)("on %s", (driver) => {
  const database = sharedDatabase(driver);
  const setUp = (options) => createApp(database.db, options);
  const hasPool = driver !== "PGlite";

  test("50 duplicates over 2 instances run once, and wait without a connection", async () => {
    const single = hasPool ? await connect(driver, database.url, 1) : undefined;
    onTestFinished(() => single?.close());
    const app = createApp(single?.db ?? database.db);
    const instances = [app, app.addInstance()];
    const owner = await app.startAndHold();
    const duplicates = times(49, (index) => instances[index % 2].send());
    // With one connection, this could not get through if a waiter held it.
    expect((await instances[1].send({ idempotencyKey: "unrelated" })).status).toBe(200);
    owner.release();
    const { text } = await owner.reply;
    expect((await duplicates).map((it) => [it.text, it.isReplay])).toEqual(
      Array(49).fill([text, true]),
    );
    expect(app.handler).toHaveBeenCalledTimes(2);
    expect(app.onError).not.toHaveBeenCalled();
  });

  test("racing first requests run the handler once for each key", async () => {
    const app = setUp();
    const instances = await times(4, () => app.addInstance());
    for (let round = 0; round < 10; round++) {
      const replies = await times(8, (i) => instances[i % 4].send({ idempotencyKey: `${round}` }));
      expect(replies.map((it) => [it.status, it.text])).toEqual(
        Array(8).fill([200, replies[0].text]),
      );
    }
    expect(await app.effects()).toHaveLength(10);
    expect(app.handler).toHaveBeenCalledTimes(10);
  });

  test("the claim's synchronous_commit reaches no handler's commit", async () => {
    const app = setUp();
    app.handler.mockImplementation(({ ctx }) =>
      ctx.finish(async (tx) => {
        const setting = { status: sql`current_setting('synchronous_commit')` };
        return (await tx.select(setting).from(sql`(select) as one`))[0];
      }),
    );
    const replies = await times(40, (index) => app.send({ idempotencyKey: `${index}` }));
    expect(replies.map((it) => it.data.status)).toEqual(Array(40).fill("on"));
  });

  test("an error frees the key, but keeps its fingerprint", async () => {
    const app = setUp();
    app.handler.mockImplementationOnce(({ ctx }) =>
      ctx.finish((tx) => app.write(tx, "undone").then(() => Promise.reject(new Error("bug")))),
    );
    expect((await app.send()).error.message).toBe("bug");
    expect((await app.send({ note: "two" })).status).toBe(422);
    expect(await app.send()).toMatchObject({ status: 200, isReplay: false });
    expect(await app.effects()).toEqual(["one"]);
    expect(app.onEvent).not.toHaveBeenCalled();
  });

  test("a handler's keyReused leaves the key to its rightful request", async () => {
    const app = setUp();
    app.handler.mockRejectedValueOnce(keyReused());
    expect((await app.send({ note: "impostor" })).status).toBe(422);
    expect((await app.send()).status).toBe(200);
  });

  test("an abandoned key is taken over once", async () => {
    const app = setUp();
    const others = await times(4, () => app.addInstance());
    await app.startAndHold();
    await app.updateRows(EXPIRED);
    const replies = await times(20, (index) => others[index % 4].send());
    expect(replies.map((it) => [it.status, it.text])).toEqual(
      Array(20).fill([200, replies[0].text]),
    );
    expect(app.handler).toHaveBeenCalledTimes(2);
    expect(await app.effects()).toEqual(["one"]);
    expect(app.onEvent.mock.calls.filter(([event]) => event === "takeover")).toHaveLength(1);
  });

  test.each([
    ["finishes", (app, call) => app.writeAndFinish(call)],
    ["writes", (app, { ctx }) => ctx.transaction((tx) => app.write(tx, "stale")).then(() => ({}))],
    ["returns", async () => ({ receipt: "stale" })],
    ["refuses", () => Promise.reject(new TRPCError({ code: "PAYMENT_REQUIRED" }))],
    ["crashes", () => Promise.reject(new Error("stale"))],
  ])("an owner that %s after a takeover changes nothing, and replays", async (_, lateWork) => {
    const app = setUp();
    const stale = await app.startAndHold((call) => lateWork(app, call));
    await app.updateRows(EXPIRED);
    const takeover = await app.addInstance().send();
    stale.release();
    expect(await stale.reply).toMatchObject({ text: takeover.text, isReplay: true });
    expect(await app.effects()).toEqual(["one"]);
    expect(app.onError.mock.calls[0][0].message).toContain("Lost a key to another owner");
  });

  test("an owner is fenced out while its successor is still running", async () => {
    const app = setUp();
    const staleEnded = gate();
    const stale = await app.startAndHold((call) =>
      app.writeAndFinish({ ...call, input: { note: "stale" } }).finally(staleEnded.open),
    );
    await app.updateRows(EXPIRED);
    app.handler.mockImplementationOnce(async (call) => {
      stale.release();
      await staleEnded.opened;
      return app.writeAndFinish(call);
    });
    expect((await app.addInstance().send()).text).toBe((await stale.reply).text);
    expect(await app.effects()).toEqual(["one"]);
  });

  test("an owner whose claim a crash has lost commits nothing until it has claimed again", async () => {
    const app = setUp();
    const first = await app.startAndHold();
    await app.deleteRows();
    first.release();
    expect((await first.reply).status).toBe(200);
    expect(app.handler).toHaveBeenCalledTimes(2);
    expect(await app.effects()).toEqual(["one"]);
  });

  test("a slow handler's lease is renewed, also while it has a transaction open", async () => {
    const app = setUp({ leaseMs: 150 });
    const [inside, held] = [gate(), gate()];
    const owner = await app.startAndHold(({ ctx }) =>
      ctx.finish(async (tx) => {
        inside.open();
        await held.opened;
        await app.write(tx, "slow");
        return {};
      }),
    );
    await app.updateRows(EXPIRED);
    await expect.poll(async () => +(await app.rows())[0].leaseExpiresAt).toBeGreaterThan(0);
    // On one connection, the next renewal must queue behind the transaction and not block it.
    owner.release();
    await inside.opened;
    setTimeout(held.open, 120);
    expect(await owner.reply).toMatchObject({ status: 200, isReplay: false });
    expect(await app.effects()).toEqual(["slow"]);
  });

  test.each(["its own", "another"])(
    "a handler that hangs loses its key in %s process",
    async (where) => {
      const app = setUp({ leaseMs: 150, maxRunMs: 300, waitMs: 50 });
      const retrier = where === "its own" ? app : app.addInstance();
      const hung = await app.startAndHold();
      await expect.poll(async () => (await retrier.send()).status).toBe(200);
      await expect.poll(() => app.onError.mock.calls[0]?.[0].message).toContain("over 300 ms");
      hung.release();
      expect(await hung.reply).toMatchObject({ text: (await retrier.send()).text, isReplay: true });
      expect(await app.effects()).toEqual(["one"]);
    },
  );

  if (hasPool)
    test("a duplicate does not queue behind a paused owner's row lock", async () => {
      const app = setUp({ waitMs: 30 });
      await app.startAndHold();
      await app.updateRows(EXPIRED);
      await database.db.transaction(async (tx) => {
        await tx.execute(sql`update idempotency_keys set owner = owner where scope = ${app.scope}`);
        expect((await app.addInstance().send()).status).toBe(409);
      });
    });

  test("a finished key is replayed, even if reading it takes longer than the wait", async () => {
    const app = setUp({ waitMs: 1 });
    const { text } = await app.send();
    const { replies } = await database.db.transaction(async (tx) => {
      await tx.execute(sql`lock table idempotency_keys`);
      const replies = times(5, () => app.send());
      await sleep(100);
      return { replies };
    });
    expect((await replies).map((it) => it.text)).toEqual(Array(5).fill(text));
  });

  test("any text is a scope, and no two collide", async () => {
    const app = setUp();
    const long = crypto.getRandomValues(Buffer.alloc(20_000)).toString("hex");
    const odd = [
      "a",
      "A",
      "a/",
      "a/key",
      " a",
      "a\0",
      "a\0b",
      "\ud800",
      "\ud801",
      "\ufffd",
      "é",
      "e\u0301",
    ];
    const scopes = [...odd, long, `${long}x`].map((it) => app.scope + it);
    const sendAll = () => Promise.all(scopes.map((userId) => app.send({}, { userId })));
    await sendAll();
    // What a hashed scope is stored as is a scope too.
    const stored = await database.db.select().from(idempotencyKeys);
    scopes.push(stored.find((it) => it.scope.startsWith("#")).scope);
    const [first, again] = [await sendAll(), await sendAll()];
    expect(new Set(first.map((it) => it.data.receipt)).size).toBe(scopes.length);
    expect(again.map((it) => it.text)).toEqual(first.map((it) => it.text));
    expect(app.handler.mock.calls.map(([call]) => call.ctx.idempotency.scope).toSorted()).toEqual(
      scopes.toSorted(),
    );
  });

  test("prune deletes old keys in batches, but no young one and none that is running", async () => {
    const app = setUp({ retentionHours: 24 });
    const old = sql`now() - interval '25 hours'`;
    await app.startAndHold();
    await app.updateRows({ createdAt: old });
    await database.db.execute(sql`insert into idempotency_keys (scope, key, fingerprint, lease_expires_at, created_at)
      select ${app.scope}, n, '', ${old}, ${old} + (n = 0)::int * interval '2 hours' from generate_series(0, 2500) as n`);
    expect(await app.prune({ signal: AbortSignal.abort() })).toBe(0);
    expect(await app.prune()).toBe(2500);
    expect((await app.rows()).map((it) => it.key).toSorted()).toEqual(["0", "key"]);
  });

  test("a missing table is named, and nothing runs unprotected", async () => {
    const app = setUp();
    await database.db.execute(sql`alter table idempotency_keys rename to elsewhere`);
    onTestFinished(() =>
      database.db.execute(sql`alter table elsewhere rename to idempotency_keys`),
    );
    expect((await app.send()).error.message).toContain(
      "Export `idempotencyKeys` from your Drizzle",
    );
    await expect(app.prune()).rejects.toThrow("idempotency_keys is missing");
    expect(app.handler).not.toHaveBeenCalled();
  });

  if (driver === "node-postgres")
    test("statements have names, unless a pooler forbids it", async () => {
      const { db, close } = await connect(driver, database.url, 1);
      onTestFinished(close);
      const names = async () =>
        (await db.execute(sql`select name from pg_prepared_statements order by 1`)).rows;
      expect((await createApp(db, { nameStatements: false }).send()).status).toBe(200);
      expect(await names()).toEqual([]);
      await createApp(db).send();
      expect(await names()).toEqual([{ name: "payonce_claim" }, { name: "payonce_store_answer" }]);
    });

  if (driver === "postgres.js")
    test("50 duplicates add two statements, and a replay takes one", async () => {
      const { drizzle } = await import("drizzle-orm/postgres-js");
      const logQuery = vi.fn();
      const app = createApp(drizzle(database.db.$client, { logger: { logQuery } }));
      const owner = await app.startAndHold();
      const arrived = vi.spyOn(Request.prototype, "text");
      onTestFinished(() => arrived.mockRestore());
      const duplicates = times(49, () => app.send());
      await expect
        .poll(() => arrived.mock.settledResults.filter((it) => it.type === "fulfilled"))
        .toHaveLength(49);
      owner.release();
      await duplicates;
      const verbs = () => logQuery.mock.calls.splice(0).map(([text]) => text.split(" ")[0]);
      expect(verbs()).toEqual(["with", "insert", "update"]);
      await app.send();
      expect(verbs()).toEqual(["with"]);
    });
});
