import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import postgres from "postgres";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "@/server/db/client";
import { createDatabase, hasPostgres } from "../support/database";
import { atCheckout, backendForTest, gate, inParallel } from "../support/fixtures";
import { findPgBouncer, startPgBouncer } from "../support/pgbouncer";
import { startPostgres } from "../support/postgres";
import { relayForTest } from "../support/relay";

/** Another instance of the backend, which reaches the database through a relay. */
async function behindRelay(backend, { url = backend.services.config.databaseUrl, env = {} } = {}) {
  const relay = await relayForTest(url);
  const instance = await backend.addInstance({ DATABASE_URL: relay.url, ...env });
  return { relay, ...instance, simulator: backend.simulator };
}

async function poolerFor(databaseUrl) {
  const pooler = await startPgBouncer(databaseUrl);
  onTestFinished(pooler.stop);
  return pooler.url;
}

test.skipIf(!hasPostgres || !findPgBouncer())(
  "through a pooler no connection has two statements in flight, where a direct one has",
  async () => {
    const backend = await backendForTest();
    const env = { DATABASE_POOL_SIZE: "2" };
    const url = await poolerFor(backend.services.config.databaseUrl);
    const shops = [await behindRelay(backend, { url, env }), await behindRelay(backend, { env })];
    for (const shop of shops) {
      await inParallel(8, async () => {
        const { pay } = await atCheckout(shop);
        const replies = await inParallel(3, () => pay());
        expect(replies.map((it) => it.data?.status)).toEqual(Array(3).fill("succeeded"));
      });
    }
    expect(backend.simulator.charges()).toHaveLength(16);
    expect(shops[0].relay.mostInFlight).toBe(1);
    expect(shops[1].relay.mostInFlight).toBeGreaterThan(1);
  },
);

describe.skipIf(!hasPostgres)("an old primary that stays up, read-only", () => {
  async function setUp({ env = {}, isPooled = false }) {
    const old = await startPostgres();
    onTestFinished(old.stop);
    const backend = await backendForTest({ postgresUrl: old.url });
    const { databaseUrl } = backend.services.config;
    const reach = (url) => (isPooled ? poolerFor(url) : url);
    const shop = await behindRelay(backend, { url: await reach(databaseUrl), env });
    const checkout = await atCheckout(shop);
    await inParallel(10, () => shop.services.db.execute(sql`select pg_sleep(0.02)`));
    expect(await shop.services.checkReadiness()).toBe("ready");

    const promoted = await (await old.copy()).startBeside();
    onTestFinished(promoted.stop);
    const admin = postgres(old.url, { max: 1 });
    await admin`alter system set default_transaction_read_only = on`;
    await admin`select pg_reload_conf()`;
    const isReadOnly = async () => (await admin`show transaction_read_only`.values())[0][0];
    await expect.poll(isReadOnly).toBe("on");
    await admin.end();
    // So that the test's own database can be dropped.
    onTestFinished(async () => {
      const cleaner = postgres(`${old.url}?default_transaction_read_only=off`, { max: 1 });
      await cleaner`alter system reset default_transaction_read_only`;
      await cleaner.end().then(old.restart);
    });

    const newUrl = await reach(Object.assign(new URL(databaseUrl), { port: promoted.port }).href);
    const moveName = () => Object.assign(shop.relay, { target: newUrl });
    return { ...checkout, checkReadiness: shop.services.checkReadiness, moveName };
  }

  test("is not ready until the name leads to the new one, and then takes the payment", async () => {
    const { checkReadiness, moveName, pay, simulator } = await setUp({});
    expect(await checkReadiness()).toBe("database_read_only");
    expect((await pay()).status).toBe(503);
    expect(await checkReadiness()).toBe("database_read_only");
    moveName();
    await expect.poll(checkReadiness).toBe("ready");
    await expect.poll(async () => (await pay()).data?.status).toBe("succeeded");
    expect(simulator.charges()).toHaveLength(1);
  });

  test.for([
    ["directly", {}],
    ["through a pooler", { isPooled: true }],
  ])("is left after one failed write, with no health check, %s", async ([, options], { skip }) => {
    skip(options.isPooled === true && !findPgBouncer());
    const { moveName, pay, simulator } = await setUp(options);
    moveName();
    expect((await pay()).status).toBe(503);
    expect((await pay()).data?.status).toBe("succeeded");
    expect(simulator.charges()).toHaveLength(1);
  });
});

test.skipIf(!hasPostgres).each([1, 2])("a full pool of %i is still ready", async (size) => {
  const backend = await backendForTest({ env: { DATABASE_POOL_SIZE: String(size) } });
  const { db, checkReadiness } = backend.services;
  const done = gate();
  let held = 0;
  const rush = inParallel(20, () =>
    db.transaction(async () => {
      held++;
      await done.opened;
    }),
  );
  await expect.poll(() => held).toBe(size);
  const readiness = await checkReadiness();
  done.open();
  await rush;
  expect(readiness).toBe("ready");
});

test.skipIf(!hasPostgres)("a request waits for a database that takes 6 s to wake", async () => {
  const backend = await backendForTest();
  const { relay, url } = await behindRelay(backend);
  const { pay } = await atCheckout(backend);
  await backend.sql`select pg_terminate_backend(pid, 5000) from pg_stat_activity
    where datname = current_database() and pid <> pg_backend_pid()`;
  await expect.poll(relay.connections).toBe(0);
  relay.awake = sleep(6_000);
  expect((await pay({}, { url })).data?.status).toBe("succeeded");
});

test.skipIf(!hasPostgres)("an idle connection to a vanished host frees its place", async () => {
  const database = await createDatabase();
  const relay = await relayForTest(database.url);
  const { db, close } = connect(relay.url, { poolSize: 1, idleSeconds: 0.05, querySeconds: 1 });
  onTestFinished(() => close().then(database.drop));
  const isAnswered = () => db.execute(sql`select 1`).then(Boolean, () => false);
  expect(await isAnswered()).toBe(true);
  relay.goSilent();
  // The pool's own timer, which starts to close the connection, runs out first.
  await sleep(100);
  await expect.poll(isAnswered).toBe(true);
});
