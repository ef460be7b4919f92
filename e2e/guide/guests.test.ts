import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { pruneGuests } from "@/server/jobs/prune-guests";
import { signIn, signUp } from "../support/accounts";
import { hasPostgres } from "../support/database";
import { inParallel } from "../support/fixtures";
import { startExampleShop } from "./example-shop";

let shop;

beforeAll(async () => {
  shop = await startExampleShop();
});
afterAll(() => shop.close());

async function newGuest() {
  const customer = shop.customer();
  const { customerId } = (await customer.mutate("account.startGuest", {})).data;
  return Object.assign(customer, { id: customerId });
}
const join = (customer, topic, idempotencyKey = randomUUID(), options = {}) =>
  customer.mutate("waitlist.join", { idempotencyKey, topic }, options);
const topicsOf = async (customer) =>
  (await customer.query("waitlist.mine")).data.map((it) => it.topic).sort();

test("a program with no session is told to start a guest, and then gets one effect", async () => {
  const customer = shop.customer();
  const { status, error } = await join(customer, "first", "key");
  expect([status, error.data.reason, customer.cookie()]).toEqual([401, "no_session", ""]);
  expect(error.message).toContain("account.startGuest");
  const inBrowser = { headers: { "sec-fetch-site": "same-origin" } };
  expect((await join(customer, "first", "key", inBrowser)).error.message).toBe(
    "Your session has ended, or cookies are blocked.",
  );

  const started = await customer.mutate("account.startGuest", {});
  expect((await customer.mutate("account.startGuest", {})).data).toEqual(started.data);
  await inParallel(5, () => join(customer, "first", "key"));
  expect(await topicsOf(customer)).toEqual(["first"]);
});

test("a customer's rows follow them through a sign-up, and a sign-in on a second device", async () => {
  const [laptop, phone, someoneElse] = await inParallel(3, newGuest);
  await join(someoneElse, "not theirs");
  await join(laptop, "a: guest");
  const email = await signUp(laptop);
  await join(laptop, "b: account");
  await join(phone, "c: second guest");
  expect(await topicsOf(phone)).toEqual(["c: second guest"]);
  await signIn(phone, email);

  const all = ["a: guest", "b: account", "c: second guest"];
  const tablet = await signIn(shop.customer(), email);
  expect(await Promise.all([laptop, phone, tablet].map(topicsOf))).toEqual([all, all, all]);
  expect(await topicsOf(someoneElse)).toEqual(["not theirs"]);
  expect(await topicsOf(shop.customer())).toEqual([]);
});

test("a retry that straddles a sign-in has one effect, whether or not the first try had it", async () => {
  const email = await signUp(shop.customer());
  const guest = await newGuest();
  const asGuest = { headers: { "payonce-account": guest.id } };
  const done = await join(guest, "done", "done", asGuest);
  await shop.sql`alter table waitlist_entries add constraint failing check (topic <> 'failed')`;
  expect((await join(guest, "failed", "failed", asGuest)).status).toBe(500);
  await shop.sql`alter table waitlist_entries drop constraint failing`;

  await signIn(guest, email);
  expect((await join(guest, "done", "done", asGuest)).text).toBe(done.text);
  await inParallel(3, () => join(guest, "failed", "failed", asGuest));
  expect(await topicsOf(guest)).toEqual(["done", "failed"]);
});

describe("pruning guests", () => {
  const run = (text) => shop.services.db.execute(sql.raw(text));
  const exists = async ({ id }) =>
    (await run(`select from customers where id = '${id}'`)).length > 0;

  async function pruneAll() {
    await run(`delete from sessions; delete from idempotency_keys; delete from jobs;
      update users set created_at = now() - interval '2 days'`);
    await pruneGuests(shop.services.db);
  }

  async function guestWithCart() {
    const guest = await newGuest();
    await guest.mutate("cart.setItem", { productId: "field-guide", quantity: 1 });
    return guest;
  }

  test("keeps one with a row in the guide's table", async () => {
    const [joined, idle] = await inParallel(2, guestWithCart);
    await join(joined, "kept");
    await pruneAll();
    expect([await exists(joined), await exists(idle)]).toEqual([true, false]);
  });

  test("keeps one that another customer refers to, and both their rows", async () => {
    const [referrer, idle] = await inParallel(2, guestWithCart);
    const id = randomUUID();
    await run(`alter table customers add referred_by uuid references customers on delete cascade;
      insert into customers (id, first_user_id, referred_by) values ('${id}', '${id}', '${referrer.id}')`);
    await pruneAll();
    expect(await Promise.all([referrer, { id }, idle].map(exists))).toEqual([true, true, false]);
  });

  const theirCart = "id from carts where customer_id";
  test.each([
    ["a uuid references customers", "id from customers where id"],
    ["a uuid references customers on delete cascade", "id from customers where id"],
    ["a uuid references customers on delete set null", "id from customers where id"],
    ["a text references customers (first_user_id)", "first_user_id from customers where id"],
    ["a text references users on delete cascade", "user_id from customers where id"],
    ["a uuid references carts on delete cascade", theirCart],
    [
      "a uuid, b text default 'field-guide', foreign key (a, b) references cart_items on delete cascade",
      theirCart,
    ],
  ])("keeps the guest and the row, and no other guest, for: %s", async (columns, source) => {
    const table = `own."Odd ""name"" ${randomUUID().slice(0, 8)}"`;
    const [referred, idle] = await inParallel(2, guestWithCart);
    await run(`create schema if not exists own; create table ${table} (${columns});
      insert into ${table} (a) select ${source} = '${referred.id}'`);
    await pruneAll();
    expect([await exists(referred), await exists(idle)]).toEqual([true, false]);
    expect(await run(`select from ${table} where a is not null`)).toHaveLength(1);
  });

  test("keeps one with a row in a partitioned table", async () => {
    const [referred, idle] = await inParallel(2, newGuest);
    await run(`create table visits (a uuid references customers on delete cascade) partition by hash (a);
      create table all_visits partition of visits for values with (modulus 1, remainder 0);
      insert into visits values ('${referred.id}')`);
    await pruneAll();
    expect([await exists(referred), await exists(idle)]).toEqual([true, false]);
  });

  test.skipIf(!hasPostgres)(
    "keeps one whose row is committed while it is being removed",
    async () => {
      const [referred, idle] = await inParallel(2, newGuest);
      await run(`create table notes (a text primary key references users on delete cascade)`);
      let pruning;
      await shop.services.db.transaction(async (tx) => {
        await tx.execute(
          sql`insert into notes select user_id from customers where id = ${referred.id}`,
        );
        pruning = pruneAll();
        const waiting = () => shop.sql`select from pg_stat_activity
        where datname = current_database() and wait_event_type = 'Lock'`;
        await expect.poll(waiting, { timeout: 10_000 }).toHaveLength(1);
      });
      await pruning;
      expect([await exists(referred), await exists(idle)]).toEqual([true, false]);
    },
  );
});
