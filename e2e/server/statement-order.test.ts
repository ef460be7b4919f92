import { eq, sql } from "drizzle-orm";
import { customType, integer, pgTable, serial, text } from "drizzle-orm/pg-core";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "@/server/db/client";
import { inOrder, isAnyOf, prepared } from "@/server/db/sql";
import { createDatabase, hasPostgres } from "../support/database";
import { gate } from "../support/fixtures";

const bytea = customType({ dataType: () => "bytea" });
const notes = pgTable("notes", { id: serial(), count: integer(), label: text(), bytes: bytea() });

describe.for([
  ["on a direct connection", true],
  ["behind a pooler", false],
])("%s", ([, isDirect]) => {
  async function setUp() {
    const database = await createDatabase();
    const { db, close } = connect(database.url, {
      poolSize: hasPostgres ? 3 : 1,
      isDirect: isDirect && hasPostgres,
      idleTransactionMs: hasPostgres ? 30_000 : undefined,
    });
    onTestFinished(() => close().then(database.drop));
    await db.execute(
      sql`create table notes (id serial, count int check (count > 0), label text, bytes bytea)`,
    );
    const counts = async () =>
      (await db.select().from(notes).orderBy(notes.id)).map((it) => it.count);
    return { db, counts };
  }

  test("queries run in the order given, whichever of them are prepared already", async () => {
    const { db, counts } = await setUp();
    const expected = [];
    for (const count of [1, 2, 3]) {
      const [, , read] = await db.transaction((tx) =>
        inOrder(
          tx,
          // A new text each time, which takes a round trip more than the others.
          tx.insert(notes).values({ count, label: sql.raw(`'${count}'`) }),
          tx
            .update(notes)
            .set({ count: count * 10 })
            .where(eq(notes.count, count))
            .returning(),
          tx.select().from(notes).orderBy(notes.id),
        ),
      );
      expected.push(count * 10);
      expect(read.map((it) => it.count)).toEqual(expected);
    }
    expect(await counts()).toEqual([10, 20, 30]);
  });

  test("one that fails undoes them all, and its error is the one thrown", async () => {
    const { db, counts } = await setUp();
    const failed = db.transaction((tx) =>
      inOrder(tx, ...[1, 0, 2].map((count) => tx.insert(notes).values({ count }))),
    );
    await expect(failed).rejects.toMatchObject({ cause: { code: "23514" } });
    expect(await counts()).toEqual([]);
  });

  test.skipIf(!hasPostgres)("a read after a lock sees what its holder committed", async () => {
    const { db } = await setUp();
    await db.insert(notes).values({ count: 1 });
    const lockAndRead = () =>
      db.transaction((tx) =>
        inOrder(
          tx,
          tx.select().from(notes).where(eq(notes.id, 1)).for("update"),
          tx.select().from(notes),
        ),
      );
    await Promise.all([lockAndRead(), lockAndRead(), lockAndRead()]);
    const [locked, done] = [gate(), gate()];
    const holder = db.transaction(async (tx) => {
      await tx.select().from(notes).for("update");
      await tx.insert(notes).values({ count: 2 });
      locked.open();
      await done.opened;
    });
    await locked.opened;
    const waiter = lockAndRead();
    await expect
      .poll(() =>
        db.execute(sql`select from pg_stat_activity
          where datname = current_database() and wait_event_type = 'Lock'`),
      )
      .toHaveLength(1);
    done.open();
    await holder;
    expect((await waiter)[1].map((it) => it.count)).toEqual([1, 2]);
  });

  test.skipIf(!hasPostgres)("a transaction has its timeouts and its isolation level", async () => {
    const { db } = await setUp();
    const names = ["idle_in_transaction_session_timeout", "lock_timeout", "transaction_isolation"];
    const rows = await db.transaction(
      (tx) => tx.execute(sql`select setting from pg_settings where name in ${names} order by name`),
      { isolationLevel: "repeatable read" },
    );
    expect(rows.map((it) => it.setting)).toEqual(["30000", "60000", "repeatable read"]);
  });

  test("bytes, and lists of any text, arrive as they were given", async () => {
    const { db } = await setUp();
    const bytes = Buffer.from([0, 92, 120, 255, 39]);
    const labels = ['a "b", {c}', "back\\slash", "NULL", ""];
    await prepared(db.insert(notes).values([...labels, "a"].map((label) => ({ label, bytes }))));
    const found = await db
      .select()
      .from(notes)
      .where(isAnyOf(notes.label, labels))
      .orderBy(notes.id);
    expect(found.map((it) => [it.label, it.bytes])).toEqual(labels.map((it) => [it, bytes]));
    expect(await db.$count(notes, isAnyOf(notes.label, []))).toBe(0);
  });
});
