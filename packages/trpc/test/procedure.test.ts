import { readFileSync } from "node:fs";
import { createTRPCClient, httpBatchLink, httpBatchStreamLink, httpLink } from "@trpc/client";
import { TRPCError } from "@trpc/server";
import { drizzle } from "drizzle-orm/node-postgres";
import { withReplicas } from "drizzle-orm/pg-core";
import pg from "pg";
import superjson from "superjson";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { createAttemptStore, readError } from "../src/attempt";
import { createApp, secret, sharedDatabase } from "./app";

const database = sharedDatabase("postgres.js");
const setUp = (options) => createApp(database.db, options);
const withSuperjson = { trpc: { transformer: superjson }, transformer: superjson };

describe("keys", () => {
  test("a bad key, bad input or no scope is refused, and claims nothing", async () => {
    const app = setUp({ input: z.object({ note: z.string() }).refine((it) => it.note !== "no") });
    for (const idempotencyKey of [undefined, "", "a/b", "a\n", "x".repeat(256), 7]) {
      expect((await app.send({ idempotencyKey })).status).toBe(400);
    }
    for (const note of [5, "no"]) expect((await app.send({ note })).status).toBe(400);
    for (const userId of [undefined, null, ""]) {
      const { status, error } = await app.send({}, { userId });
      expect([status, error.message]).toEqual([401, expect.stringContaining("has no scope")]);
    }
    expect((await app.send({}, { userId: {} })).error.message).toContain("must return a string");
    expect(app.handler).not.toHaveBeenCalled();
    expect(await app.rows()).toEqual([]);
  });

  test("another input or another procedure is 422, and Abc is not abc", async () => {
    const app = setUp({ input: z.object({ note: z.string(), count: z.number().default(1) }) });
    const first = await app.send();
    expect((await app.send({ note: "two" })).error.data).toMatchObject({
      httpStatus: 422,
      reason: "key_reused",
    });
    expect((await app.send({}, { path: "other" })).status).toBe(422);
    // The fingerprint is of the input before its defaults.
    expect((await app.send({ count: 1 })).status).toBe(422);
    expect((await app.send()).text).toBe(first.text);
    await app.send({ idempotencyKey: "Key" });
    expect(await app.effects()).toHaveLength(2);
  });

  test("reordered properties replay the same bytes, with the header", async () => {
    const app = setUp();
    const [first, again] = [
      await app.send({ more: { a: 1, b: 2 } }),
      await app.send({ more: { b: 2, a: 1 } }),
    ];
    expect([first.isReplay, again.isReplay, again.text]).toEqual([false, true, first.text]);
    expect(again.text).not.toContain("hidden");
  });

  test("under superjson, inputs that JSON would confuse differ, and survive a reload", async () => {
    const app = setUp(withSuperjson);
    const values = [
      ...[new Date(0), new Date(0).toISOString(), 1n, "1", 1, null, undefined, Number.NaN],
      ...[new Map([["a", 1]]), new Map([["a", 2]]), [["a", 1]], new Set([1]), [1], {}],
      ...[{ a: undefined }, [undefined], [null]],
    ];
    let saved = null;
    const storage = {
      getItem: () => saved,
      setItem: (_, text) => {
        saved = text;
      },
      removeItem() {},
    };
    const store = createAttemptStore("attempt", () => storage, superjson);
    for (const [index, more] of values.entries()) {
      await app.send({ idempotencyKey: `${index}`, more });
      store.save({ key: "key", subject: null, startedAt: 0, input: { more } });
      expect((await app.send({ idempotencyKey: `${index}`, ...store.load().input })).isReplay).toBe(
        true,
      );
    }
    expect(new Set((await app.rows()).map((it) => it.fingerprint)).size).toBe(values.length);
  });
});

describe("outputs", () => {
  test.each([[undefined], [null], [0], [""], [false], [[1, "a"]], [{ status: "pending" }]])(
    "%j is stored, with ctx.finish or without",
    async (value) => {
      const app = setUp({ output: z.unknown() });
      app.handler.mockImplementationOnce(({ ctx }) => ctx.finish(async () => value));
      app.handler.mockResolvedValueOnce(value);
      for (const idempotencyKey of ["finished", "returned"]) {
        const [first, again] = [
          await app.send({ idempotencyKey }),
          await app.send({ idempotencyKey }),
        ];
        expect(first.data).toEqual(value);
        expect(again).toMatchObject({ status: 200, text: first.text, isReplay: true });
      }
    },
  );

  test("superjson's values survive a replay", async () => {
    const app = setUp({ ...withSuperjson, output: z.unknown() });
    const value = {
      at: new Date(5),
      big: 2n ** 70n,
      map: new Map([[1, new Set([2])]]),
      no: undefined,
    };
    app.handler.mockImplementation(({ ctx }) => ctx.finish(async () => value));
    const [first, again] = [await app.send(), await app.send()];
    expect(again.data).toStrictEqual(value);
    expect([again.text, again.isReplay]).toEqual([first.text, true]);
  });

  test.each([
    ["Date", new Date(0)],
    ["BigInt", 1n],
    ["Map", new Map()],
    ["NaN", Number.NaN],
    ["undefined", undefined],
  ])(
    "with no transformer, the %s in an output is named and its effect undone",
    async (kind, value) => {
      const app = setUp({ output: z.unknown() });
      app.handler.mockImplementation(({ ctx }) =>
        ctx.finish((tx) => app.write(tx, "undone").then(() => ({ list: [value] }))),
      );
      expect((await app.send()).error.message).toContain(`the ${kind} at \`data.list[0]\``);
      expect(await app.effects()).toEqual([]);
    },
  );

  test("an app that forgot to pass superjson is told so before anything runs", async () => {
    const app = setUp({ trpc: { transformer: superjson } });
    expect((await app.send({ more: new Set([1]) })).error.message).toContain("as `transformer`");
    expect(app.handler).not.toHaveBeenCalled();
  });

  test("an invalid output undoes its effect, and a transform is applied once", async () => {
    const app = setUp({ output: z.number().transform(async (it) => it + 1) });
    expect((await app.send()).error.message).toBe("Output validation failed");
    expect(await app.effects()).toEqual([]);
    app.handler.mockImplementation(({ ctx }) => ctx.finish(async () => 1));
    expect([(await app.send()).data, (await app.send()).data]).toEqual([2, 2]);
  });

  test("a stored answer is encrypted, bound to its row, and read with a fallback secret", async () => {
    const app = setUp();
    const { data, text } = await app.send();
    const [{ answer }] = await app.rows();
    expect(answer + Buffer.from(answer, "base64")).not.toMatch(
      new RegExp(`${data.receipt}|receipt`),
    );
    const rotated = { secret: `${secret}-2` };
    expect((await app.addInstance({ ...rotated, fallbackSecrets: [secret] }).send()).text).toBe(
      text,
    );
    expect((await app.addInstance(rotated).send()).error.message).toContain("an earlier secret");

    await app.send({ idempotencyKey: "second" });
    await app.updateRows({ answer });
    expect((await app.send({ idempotencyKey: "second" })).status).toBe(500);
    expect(app.handler).toHaveBeenCalledTimes(2);
  });
});

describe("a handler's mistakes", () => {
  test.each([
    ["throws", () => Promise.reject(new Error("late")), "late"],
    ["refuses", () => Promise.reject(new TRPCError({ code: "PAYMENT_REQUIRED" })), "PAYMENT"],
    ["finishes again", (app, call) => app.writeAndFinish(call), "after ctx.finish had committed"],
  ])(
    "if it %s after ctx.finish, the answer stands and the error is reported",
    async (_, late, why) => {
      const app = setUp();
      app.handler.mockImplementationOnce((call) =>
        app.writeAndFinish(call).then(() => late(app, call)),
      );
      const [first, again] = [await app.send(), await app.send()];
      expect([first.status, again.text]).toEqual([200, first.text]);
      expect(await app.effects()).toEqual(["one"]);
      expect(app.onError.mock.calls[0][0].cause.message).toContain(why);
    },
  );

  test("ctx.finish inside another transaction stores nothing, and the key is free again", async () => {
    const app = setUp();
    app.handler.mockImplementationOnce((call) =>
      call.ctx.transaction(() => app.writeAndFinish(call)),
    );
    expect((await app.send()).error.message).toContain("must be the last transaction");
    expect(await app.effects()).toEqual([]);
    expect((await app.send()).status).toBe(200);
  });

  test("two calls of ctx.finish at once have one effect", async () => {
    const app = setUp();
    app.handler.mockImplementationOnce((call) =>
      Promise.all([app.writeAndFinish(call), app.writeAndFinish(call)]).then(([it]) => it),
    );
    const [first, again] = [await app.send(), await app.send()];
    expect([first.status, again.text]).toEqual([200, first.text]);
    expect(await app.effects()).toEqual(["one"]);
  });

  test("a ctx.finish that is not awaited still commits, and one after the end is refused", async () => {
    const app = setUp();
    app.handler.mockImplementationOnce((call) => app.writeAndFinish(call) && {});
    expect((await app.send()).data.receipt).toBeDefined();
    app.handler.mockResolvedValueOnce({});
    await app.send({ idempotencyKey: "second" });
    await expect(app.writeAndFinish(app.handler.mock.lastCall[0])).rejects.toThrow("had ended");
    expect(await app.effects()).toEqual(["one"]);
  });

  test("one that deletes its own key is not run for ever", async () => {
    const app = setUp();
    app.handler.mockImplementation(() => app.deleteRows().then(() => ({})));
    expect((await app.send()).status).toBe(409);
    expect(app.handler).toHaveBeenCalledTimes(2);
  });
});

describe("errors", () => {
  const links = { httpLink, httpBatchLink, httpBatchStreamLink };

  test.each(Object.keys(links))(
    "with no errorFormatter, %s tells each call's error apart",
    async (link) => {
      const before = vi.fn();
      const app = setUp({ waitMs: 0, before });
      const fetch = (url, init) => app.serve(new Request(url, init));
      const api = createTRPCClient({ links: [links[link]({ url: "http://app.test", fetch })] });
      const send = (idempotencyKey) =>
        api.probe.mutate({ idempotencyKey, note: "one" }).catch((error) => readError(error, 0));

      await app.startAndHold();
      app.handler.mockRejectedValueOnce(
        new TRPCError({ code: "PAYMENT_REQUIRED", message: "No." }),
      );
      const refusal = await send("refused");
      expect(refusal).toMatchObject({ httpStatus: 402, final: true, failure: { message: "No." } });
      expect(await Promise.all([send("refused"), send("key"), send("new")])).toMatchObject([
        { ...refusal, retryAfterMs: expect.toBeOneOf([undefined, 1000]) },
        { kind: "unknown", retryAfterMs: 1000 },
        { receipt: expect.any(String) },
      ]);

      // The same code from an earlier middleware says nothing about the key, whose effect has happened.
      before.mockRejectedValueOnce(new TRPCError({ code: "PAYMENT_REQUIRED" }));
      expect(await send("new")).toMatchObject({ httpStatus: 402, final: false });
    },
  );

  test("an app's error class, cause and formatter shape a refusal and its replay alike", async () => {
    class SoldOut extends TRPCError {
      left = 2;
    }
    const errorFormatter = ({ shape, error }) => ({
      ...shape,
      message: `Sorry. ${shape.message}`,
      data: { ...shape.data, app: "ours", left: error.left, why: error.cause?.message },
    });
    const app = setUp({ trpc: { errorFormatter }, errorFormatter });
    const cause = new Error("stock");
    app.handler.mockRejectedValueOnce(
      new SoldOut({ code: "PRECONDITION_FAILED", message: "Gone.", cause }),
    );
    const [first, again] = [await app.send(), await app.send()];
    expect(first.error).toMatchObject({
      message: "Sorry. Gone.",
      data: { left: 2, why: "stock", final: true },
    });
    expect(again).toMatchObject({ status: 412, text: first.text, isReplay: true });
    expect((await app.send({ note: "two" })).error.data).toMatchObject({
      app: "ours",
      reason: "key_reused",
    });

    app.handler.mockRejectedValueOnce(new SoldOut({ code: "NOT_FOUND" }));
    const { data } = (await app.send({ idempotencyKey: "other" })).error;
    expect([data.left, data.final]).toEqual([2, undefined]);
    expect((await app.send({ idempotencyKey: "other" })).status).toBe(200);
  });

  test.each([0, 20])(
    "past a wait of %i ms, a duplicate gets 409 with Retry-After",
    async (waitMs) => {
      const app = setUp({ waitMs });
      await app.startAndHold();
      for (const instance of [app, app.addInstance()]) {
        const { status, headers } = await instance.send();
        expect([status, headers.get("retry-after")]).toEqual([409, "1"]);
      }
      const res = { setHeader: vi.fn() };
      await app.send({}, { resHeaders: undefined, res });
      expect(res.setHeader.mock.calls).toEqual([["Retry-After", "1"]]);
    },
  );
});

describe("setting up", () => {
  test.each([
    [{ secret: "short" }, "`secret` must have at least 32"],
    [{ secret: undefined }, "`secret` must have at least 32"],
    [{ fallbackSecrets: [""] }, "`fallbackSecrets[0]` must"],
    [{ leaseMs: Number.NaN }, "`leaseMs` must be a whole number"],
    [{ maxRunMs: Number.POSITIVE_INFINITY }, "`maxRunMs` must be a whole number"],
    [{ db: undefined }, "`db` must be a Drizzle database"],
    [{ db: drizzle(new pg.Client()) }, "needs a node-postgres Pool"],
    [{ scope: undefined }, "`scope` must be a function"],
    [{ input: z.string() }, "`input` must be a z.object()"],
  ])("mistake %#: is refused at once", (options, message) => {
    expect(() => setUp(options)).toThrow(message);
  });

  test("with read replicas, only the primary is used", async () => {
    const app = setUp({ db: withReplicas(database.db, [drizzle.mock()]) });
    expect((await app.send()).status).toBe(200);
  });

  test("every block of code in the README is a file of the example", () => {
    const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url), "utf8");
    const readme = read("README.md");
    const shown = [...readme.matchAll(/\]\((example\/[\w.-]+)\)\S*\n\n```tsx?\n(.*?)```/gs)];
    expect([shown.length, readme.match(/^```tsx?$/gm).length]).toEqual([3, 3]);
    for (const [, path, code] of shown) expect(code, path).toBe(read(path));
  });
});
