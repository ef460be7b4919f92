import { sql } from "drizzle-orm";
import { integer, json, pgTable, serial } from "drizzle-orm/pg-core";
import postgres from "postgres";
import { expect, onTestFinished, test } from "vitest";
import { connect, isDirectConnection } from "@/server/db/client";
import { createDriver } from "@/server/db/driver";
import { placeholders, statement } from "@/server/db/statement";
import { createDatabase, hasPostgres } from "../support/database";

const notes = pgTable("notes", { id: serial(), count: integer(), extra: json() });
const insert = statement((db) =>
  db.insert(notes).values(placeholders("count", "extra")).returning(),
);

async function setUp() {
  const database = await createDatabase();
  const { db, close } = connect(database.url, {
    poolSize: hasPostgres ? 2 : 1,
    isDirect: hasPostgres,
  });
  onTestFinished(() => close().then(database.drop));
  await db.execute(sql`create table notes (id serial, count int check (count > 0), extra json)`);
  const counts = async () =>
    (await db.select().from(notes).orderBy(notes.id)).map((it) => it.count);
  return { db, counts, url: database.url };
}

test("a statement encodes and decodes as Drizzle does, and runs in the caller's transaction", async () => {
  const { db, counts } = await setUp();
  const extra = { text: "'; \\" };
  expect(await insert(db, { count: 1, extra })).toEqual([{ id: 1, count: 1, extra }]);
  await insert(db, { count: 2 });
  expect(await db.$count(notes, sql`extra is null`)).toBe(1);

  const undone = db.transaction(async (tx) => {
    await insert(tx, { count: 3 });
    tx.rollback();
  });
  await expect(undone).rejects.toThrow("Rollback");
  expect(await counts()).toEqual([1, 2]);
});

test("a statement may hold text that looks like a parameter", async () => {
  const { db } = await setUp();
  const offer = statement((db) =>
    db.select({ text: sql`'$1 off ' || ${sql.placeholder("item")}` }).from(sql`(select) as one`),
  );
  expect(await offer(db, { item: "tea" })).toEqual([{ text: "$1 off tea" }]);
});

test("statements that are sent together run in the order of their calls", async () => {
  const { db, counts } = await setUp();
  await db.transaction((tx) =>
    Promise.all([tx.insert(notes).values({ count: 1 }).execute(), insert(tx, { count: 2 })]),
  );
  expect(await counts()).toEqual([1, 2]);
});

test("the COMMIT that travels with a statement runs only if that succeeds", async () => {
  const { db, counts } = await setUp();
  const finishWith = (count) =>
    db.transaction(async (tx) => {
      await insert(tx, { count: 1 });
      await insert.andCommit(tx, { count });
    });
  await expect(finishWith(0)).rejects.toThrow("check constraint");
  expect(await counts()).toEqual([]);
  await finishWith(2);
  expect(await counts()).toEqual([1, 2]);
});

test("a transaction may be empty, or be nothing but the statement that commits it", async () => {
  const { db, counts } = await setUp();
  expect(await db.transaction(async () => "done")).toBe("done");
  const only = (count) => db.transaction((tx) => insert.andCommit(tx, { count }));
  await expect(only(0)).rejects.toThrow("check constraint");
  expect(await only(1)).toMatchObject([{ count: 1 }]);
  expect(await counts()).toEqual([1]);
});

test.skipIf(!hasPostgres)("after a BEGIN that fails, no statement commits by itself", async () => {
  const { url, counts } = await setUp();
  const pool = postgres(url, { max: 1, onnotice: () => {} });
  onTestFinished(() => pool.end());
  const failing = createDriver(pool, ["begin isolation level unheard of"]);
  const add = "insert into notes (count) values ($1)";
  const outcomes = [];
  const attempt = failing.begin(async (tx) => {
    outcomes.push(...(await Promise.allSettled([tx.unsafe(add, [1]), tx.unsafe(add, [2])])));
    outcomes.push(...(await Promise.allSettled([tx.unsafe(add, [3]), tx.commitAfter(add, [4])])));
  });
  await expect(attempt).rejects.toThrow("syntax error");
  expect(outcomes.map((it) => it.status)).toEqual(Array(4).fill("rejected"));
  expect(await counts()).toEqual([]);
});

test("statements that are still waiting for the BEGIN are undone with the rest", async () => {
  const { db, counts } = await setUp();
  const abandoned = db.transaction(async (tx) => {
    for (const count of [1, 2, 3]) insert(tx, { count }).catch(() => {});
    throw new Error("Changed my mind");
  });
  await expect(abandoned).rejects.toThrow("Changed my mind");
  expect(await counts()).toEqual([]);
});

test("statements that are still waiting for the BEGIN go before the COMMIT", async () => {
  const { db, counts } = await setUp();
  const finishWith = (last) =>
    db.transaction((tx) =>
      Promise.all([
        insert(tx, { count: 1 }),
        insert(tx, { count: 2 }),
        insert.andCommit(tx, { count: last }),
      ]),
    );
  await expect(finishWith(0)).rejects.toThrow("check constraint");
  expect(await counts()).toEqual([]);
  await finishWith(3);
  expect(await counts()).toEqual([1, 2, 3]);
});

test("a first statement that fails with nobody awaiting it only fails the transaction", async () => {
  const { db } = await setUp();
  // Vitest fails the run on an unhandled rejection.
  const careless = db.$client.begin(async (tx) => void tx.unsafe("select 1 / 0"));
  await expect(careless).rejects.toThrow(hasPostgres ? "division by zero" : "rolled back");
});

test("a script that starts a transaction runs inside it", async () => {
  const { db, counts } = await setUp();
  const script = sql`insert into notes (count) values (1); insert into notes (count) values (2)`;
  const undone = db.transaction((tx) => tx.execute(script).then(() => tx.rollback()));
  await expect(undone).rejects.toThrow("Rollback");
  expect(await counts()).toEqual([]);
  await db.transaction((tx) => tx.execute(script));
  expect(await counts()).toEqual([1, 2]);
});

test("a transaction's isolation level is set", async () => {
  const { db } = await setUp();
  const [row] = await db.transaction((tx) => tx.execute(sql`show transaction_isolation`), {
    isolationLevel: "repeatable read",
  });
  expect(row.transaction_isolation).toBe("repeatable read");
});

test("a swallowed failure is not taken for a commit, unless a savepoint undid it", async () => {
  const { db, counts } = await setUp();
  const survive = (fail) =>
    db.transaction(async (tx) => {
      await insert(tx, { count: 1 });
      await fail(tx).catch(() => {});
    });
  await expect(survive((tx) => insert(tx, { count: 0 }))).rejects.toThrow("rolled back");
  expect(await counts()).toEqual([]);
  await survive((tx) => tx.transaction((inner) => insert(inner, { count: 0 })));
  expect(await counts()).toEqual([1]);
});

test("a statement that comes after the COMMIT is refused", async () => {
  const { db, counts } = await setUp();
  await db.transaction(async (tx) => {
    await insert.andCommit(tx, { count: 1 });
    await expect(tx.insert(notes).values({ count: 2 })).rejects.toThrow();
  });
  expect(await counts()).toEqual([1]);
});

test("a statement that comes after its savepoint was undone is refused", async () => {
  const { db, counts } = await setUp();
  await db.transaction(async (tx) => {
    let undone;
    await tx
      .transaction(async (inner) => {
        undone = inner;
        inner.rollback();
      })
      .catch(() => {});
    await expect(undone.insert(notes).values({ count: 2 })).rejects.toThrow();
  });
  expect(await counts()).toEqual([]);
});

test.skipIf(!hasPostgres)("a connection that is lost just before the COMMIT fails it", async () => {
  const { db, counts } = await setUp();
  const lost = db.transaction(async (tx) => {
    await insert(tx, { count: 2 });
    await tx.execute(sql`select pg_terminate_backend(pg_backend_pid())`).catch(() => {});
    await tx.execute(sql`select 1`).catch(() => {});
    await insert.andCommit(tx, { count: 1 });
  });
  await expect(lost).rejects.toThrow("CONNECTION_CLOSED");
  expect(await counts()).toEqual([]);
});

test.skipIf(!hasPostgres)(
  "a connection that is lost before the first statement fails it",
  async () => {
    const { db, counts } = await setUp();
    const lost = db.transaction(async (tx) => {
      await db.execute(sql`select pg_terminate_backend(pid, 5000) from pg_stat_activity
      where datname = current_database() and backend_type = 'client backend' and pid <> pg_backend_pid()`);
      await Promise.all([insert(tx, { count: 1 }), insert(tx, { count: 2 })]);
    });
    await expect(lost).rejects.toThrow(/CONNECTION_CLOSED|terminating connection/);
    expect(await counts()).toEqual([]);
  },
);

test.skipIf(!hasPostgres)("a plan that is made for a tiny table still uses its index", async () => {
  const { db } = await setUp();
  await db.execute(
    sql`insert into notes (count) values (1); create index on notes (id); analyze notes`,
  );
  const plan = await db.execute(sql`explain select * from notes where id = 1`);
  expect(JSON.stringify(plan)).toContain("Index");
});

test.skipIf(!hasPostgres)("a connection with no pooler is known to be direct", async () => {
  expect(await isDirectConnection((await setUp()).db)).toBe(true);
});
