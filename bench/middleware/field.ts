import assert from "node:assert/strict";
import { randomInt, randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { integer, pgTable, serial, text, uuid } from "drizzle-orm/pg-core";
import { drizzle } from "drizzle-orm/postgres-js";
import postgres from "postgres";
import { onlyRow } from "@/server/db/sql";
import type { Call, Contender, Handler, Open, Servers } from "./contender";

const effects = pgTable("effects", {
  id: serial().primaryKey(),
  customerId: uuid().notNull(),
  amount: integer().notNull(),
  note: text().notNull(),
});

export const oneInsert: Handler = {
  async write(tx, { customerId, input: { amount, note } }) {
    const insert = tx.insert(effects).values({ customerId, amount, note });
    return onlyRow(await insert.returning({ id: effects.id, amount: effects.amount }));
  },
};

export function newCall(noteLength = 40): Call {
  const input = {
    idempotencyKey: randomUUID(),
    amount: randomInt(1e6),
    note: "n".repeat(noteLength),
  };
  return { customerId: randomUUID(), input };
}

export type Field = Awaited<ReturnType<typeof openField>>;

/** The contenders of one process, each on a pool of its own. */
export async function openField(entries: Record<string, Open>, servers: Servers) {
  const clients: postgres.Sql[] = [];
  function openPool() {
    const client = postgres(servers.databaseUrl, { onnotice: () => {} });
    clients.push(client);
    return drizzle({ client, casing: "snake_case" });
  }
  const db = openPool();
  await db.execute(sql`create table if not exists ${effects}
    (id serial primary key, customer_id uuid not null, amount int not null, note text not null)`);
  const contenders: Record<string, Contender> = {};
  for (const [name, open] of Object.entries(entries))
    contenders[name] = await open(openPool(), servers);

  return {
    contenders,
    /** A fast wrong answer must not count: `work` has to run the handler `count()` times. */
    async expectingEffects<Result>(count: () => number, work: () => Promise<Result>) {
      const before = await db.$count(effects);
      const result = await work();
      assert.equal((await db.$count(effects)) - before, count(), "Wrong number of effects");
      return result;
    },
    async close() {
      for (const contender of Object.values(contenders)) await contender.close?.();
      await Promise.all(clients.map((client) => client.end()));
    },
  };
}
