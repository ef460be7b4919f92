import { once } from "node:events";
import { connect, createServer } from "node:net";
import { TRPCError } from "@trpc/server";
import { sql } from "drizzle-orm";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { idempotentProcedure, router } from "@/server/trpc/procedures";
import { appRouter } from "@/server/trpc/router";
import { hasPostgres } from "../support/database";
import { backendForTest, gate, inParallel } from "../support/fixtures";
import { startPostgres } from "../support/postgres";

// The handlers here have no guard of their own, so these tests see the middleware alone, as the
// shop sets it up. packages/trpc/test has the tests of the protocol.

const write = (tx, note) => tx.execute(sql`insert into effects values (${note})`);
const writeAndFinish = ({ ctx, input }) =>
  ctx.finish(async (tx) => {
    await write(tx, input.note);
    return { receipt: crypto.randomUUID(), hidden: "not in the output" };
  });

async function setUp(options = {}) {
  const handler = vi.fn(writeAndFinish);
  const probe = idempotentProcedure({
    input: z.object({ note: z.string() }),
    output: z.object({ receipt: z.string().optional(), status: z.string().optional() }),
  }).mutation((call) => handler(call));
  const probes = router({ account: appRouter.account, cart: appRouter.cart, probe });
  const backend = await backendForTest({ router: probes, ...options });
  await backend.sql`create table effects (note text)`;

  async function newCustomer() {
    const customer = backend.customer();
    await customer.prepareCheckout(backend.simulator);
    return customer;
  }
  const customer = await newCustomer();
  const send = (input = {}, to = backend) =>
    customer.mutate("probe", { idempotencyKey: "key", note: "one", ...input }, { url: to.url });
  const effects = async () => (await backend.sql`select note from effects`).map((it) => it.note);

  /** Starts a request, and stops its handler until the test lets it go on. */
  async function startAndHold(then = writeAndFinish) {
    const [started, held] = [gate(), gate()];
    handler.mockImplementationOnce(async (call) => {
      started.open();
      await held.opened;
      return then(call);
    });
    const reply = send();
    await started.opened;
    onTestFinished(async () => {
      held.open();
      await reply;
    });
    return { reply, release: held.open };
  }
  return { backend, handler, customer, newCustomer, send, effects, startAndHold };
}

const isReplay = (reply) => reply.headers.get("idempotent-replayed") === "true";
const NEVER_BEATS = { IDEMPOTENCY_LEASE_MS: "60000" };

describe("keys", () => {
  test("a missing or malformed key, or invalid input, is 400 and claims nothing", async () => {
    const { backend, handler, send } = await setUp();
    const missing = await send({ idempotencyKey: undefined });
    expect([missing.status, missing.error.message]).toEqual([400, "idempotencyKey is missing."]);
    for (const idempotencyKey of ["", "a b", "é", "a\n", "a\0", "x".repeat(256), 7, null]) {
      const reply = await send({ idempotencyKey });
      expect(reply.status).toBe(400);
      expect(reply.error.message).toContain("idempotencyKey must be 1 to 255");
    }
    expect((await send({ note: 5 })).status).toBe(400);
    expect((await send({ misspelt: true })).error.message).toContain("misspelt");
    expect(handler).not.toHaveBeenCalled();
    expect(await backend.sql`select * from idempotency_keys`).toEqual([]);
    expect((await send({ idempotencyKey: "aZ0-_:.".padEnd(255, "x") })).status).toBe(200);
  });

  test("two customers can use one key", async () => {
    const { newCustomer, send, effects } = await setUp();
    const mine = await send();
    const theirs = await (await newCustomer()).mutate("probe", {
      idempotencyKey: "key",
      note: "one",
    });
    expect(theirs.data.receipt).not.toBe(mine.data.receipt);
    expect(await effects()).toEqual(["one", "one"]);
  });

  test("a resend that names its guest is refused under another", async () => {
    const { customer, newCustomer, effects } = await setUp();
    const headers = { "payonce-account": (await customer.query("account.customerId")).data };
    const send = (as) => as.mutate("probe", { idempotencyKey: "key", note: "one" }, { headers });
    expect((await send(customer)).status).toBe(200);
    expect((await send(await newCustomer())).error.data.reason).toBe("account_changed");
    expect(await effects()).toEqual(["one"]);
  });
});

describe("answers", () => {
  test.each(["PAYMENT_REQUIRED", "PRECONDITION_FAILED"])(
    "%s is final, and replayed",
    async (code) => {
      const { handler, send } = await setUp();
      handler.mockRejectedValueOnce(new TRPCError({ code, message: "No." }));
      const [first, again] = [await send(), await send()];
      const data = { code, httpStatus: first.status, path: "probe", final: true };
      const error = { message: "No.", code: first.error.code, data };
      expect(first.text).toBe(JSON.stringify({ error }));
      expect([again.status, again.text, isReplay(again)]).toEqual([first.status, first.text, true]);
      expect(handler).toHaveBeenCalledTimes(1);
    },
  );

  test.each(["pending", "requires_action"])("a %s answer is not stored", async (status) => {
    const { handler, send } = await setUp({ env: NEVER_BEATS });
    handler.mockResolvedValueOnce({ status });
    expect((await send()).data).toEqual({ status });
    expect((await send()).data.receipt).toBeDefined();
  });

  test("finish undoes an effect whose answer is not final, which a retry would repeat", async () => {
    const { backend, handler, send, effects } = await setUp();
    handler.mockImplementationOnce(({ ctx }) =>
      ctx.finish((tx) => write(tx, "undone").then(() => ({ status: "pending" }))),
    );
    expect((await send()).status).toBe(500);
    expect(await effects()).toEqual([]);
    expect(backend.logs()).toContain("an output that is not final");
  });
});

describe("a request that is still running", () => {
  test.each(["0", "50"])("gets 409 with Retry-After past a wait limit of %s ms", async (waitMs) => {
    const { handler, send, startAndHold } = await setUp({ env: { IDEMPOTENCY_WAIT_MS: waitMs } });
    const owner = await startAndHold();
    const duplicate = await send();
    expect([duplicate.status, duplicate.headers.get("retry-after")]).toEqual([409, "1"]);
    expect(JSON.stringify(duplicate.error.data)).toBe(
      '{"code":"CONFLICT","httpStatus":409,"path":"probe","reason":"still_running","retryAfterSeconds":1}',
    );
    expect((await send({ note: "two" })).status).toBe(422);
    owner.release();
    const { text } = await owner.reply;
    expect((await inParallel(10, () => send())).map((it) => it.text)).toEqual(Array(10).fill(text));
    expect(handler).toHaveBeenCalledTimes(1);
  });
});

describe.skipIf(!hasPostgres)("when the database or a process stalls", () => {
  test("a transaction left idle loses its locks, and writes nothing afterwards", async () => {
    const { backend, handler, send, effects } = await setUp({
      env: { IDEMPOTENCY_LEASE_MS: "900" },
    });
    const [locked, wake] = [gate(), gate()];
    const woke = gate();
    handler.mockImplementationOnce(({ ctx }) =>
      ctx.finish(async (tx) => {
        await tx.execute(sql`lock table effects`);
        locked.open();
        await wake.opened;
        await write(tx, "stale").finally(woke.open);
        return {};
      }),
    );
    const stalled = send();
    await locked.opened;
    await write(backend.services.db, "waited");
    wake.open();
    await woke.opened;
    expect((await stalled).status).toBe(503);
    expect(await effects()).toEqual(["waited"]);
  });

  test("a database that has gone silent ends in a 503 too", async () => {
    const { backend, handler, send } = await setUp();
    const url = new URL(backend.services.config.databaseUrl);
    const sockets = [];
    let isSilent = false;
    const target = { host: url.hostname, port: Number(url.port || 5432) };
    const relay = createServer((client) => {
      sockets.push(client.on("error", () => {}));
      if (isSilent) return;
      const server = connect(target).on("error", () => {});
      sockets.push(server);
      client.pipe(server).pipe(client);
    });
    await once(relay.listen(0, "127.0.0.1"), "listening");
    url.host = `127.0.0.1:${relay.address().port}`;
    const cutOff = await backend.addInstance({ DATABASE_URL: url.href });

    isSilent = true;
    for (const socket of sockets) socket.unpipe();
    const { status } = await send({}, cutOff);
    relay.close();
    for (const socket of sockets) socket.destroy();
    expect(status).toBe(503);
    expect(handler).not.toHaveBeenCalled();
  });

  test("with the database down the answer is 503, and nothing runs unprotected", async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.stop);
    const { backend, customer, handler, send } = await setUp({ postgresUrl: postgres.url });
    await postgres.crash();
    const refused = await send();
    const [, token] = customer.cookie().match(/=(\w+)/);
    await postgres.restart();
    expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "1"]);
    expect(handler).not.toHaveBeenCalled();
    expect(backend.logs()).toContain("ECONNREFUSED");
    expect(backend.logs()).not.toContain(token);
    expect((await send()).status).toBe(200);
  });
});
