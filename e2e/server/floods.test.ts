import { randomUUID } from "node:crypto";
import { describe, expect, test, vi } from "vitest";
import { KINDS } from "@/server/admission/kinds";
import { password, signUp, uniqueEmail } from "../support/accounts";
import { consoleForTest } from "../support/console";
import { createCustomer } from "../support/customer";
import { hasPostgres } from "../support/database";
import {
  atCheckout,
  backendForTest,
  cards,
  inParallel,
  shopForTest,
  withWallet,
} from "../support/fixtures";

const from = (address) => ({ headers: { "x-forwarded-for": address } });
const FLOODER = from("192.0.2.1");
const countOf = (replies, status) => replies.filter((it) => it.status === status).length;
const confirms = (simulator) =>
  simulator.requests().filter((it) => it.endpoint === "confirm_intent").length;

/** Sends them all, and returns the list to which each reply is added as it comes. */
function flood(count, send) {
  const replies = [];
  const done = inParallel(count, async (index) => replies.push(await send(index)));
  return { replies, done };
}

/** Runs `work` while every statement on a table waits. */
function whileLocked(sql, table, work) {
  return sql.begin(async (tx) => {
    await tx`set local idle_in_transaction_session_timeout = 0`;
    await tx.unsafe(`lock table ${table}`);
    await work();
  });
}

describe.skipIf(!hasPostgres)("a production server", () => {
  test("of 600 sign-ins at once most get a quick 429, and others still pay and sign up", async () => {
    const shop = await shopForTest();
    const { pay } = await atCheckout(shop);
    const stop = new AbortController();
    const { replies, done } = flood(600, () =>
      createCustomer(shop.url).auth(
        "sign-in/email",
        { email: uniqueEmail(), password },
        { ...FLOODER, signal: stop.signal },
      ),
    );
    done.catch(() => {});
    await vi.waitUntil(() => countOf(replies, 429) >= 400, 20_000);
    const refused = replies.find((it) => it.status === 429);
    expect([refused.headers.get("retry-after"), JSON.parse(refused.text).reason]).toEqual([
      "2",
      "busy",
    ]);
    expect((await pay()).data.status).toBe("succeeded");
    await signUp(createCustomer(shop.url));
    // They did not wait for the flood's own hashes.
    expect(replies.length).toBeLessThan(600);
    stop.abort();
  });

  test("a rush that fills the pool: alive and ready, a 503 for the excess, and the rest are served", async () => {
    const shop = await shopForTest();
    const admitted = KINDS.reads.places / 2;
    let rush;
    await whileLocked(shop.sql, "shop_settings", async () => {
      rush = flood(admitted + 20, () => createCustomer(shop.url).query("shop.get"));
      await vi.waitUntil(() => rush.replies.length === 20, 8_000);
      const waiting = () =>
        shop.sql`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
      await vi.waitUntil(async () => (await waiting()).length === 10, 5_000);

      for (const path of ["/api/health", "/api/health/live"]) {
        expect((await fetch(shop.url + path)).status).toBe(200);
      }
      const [{ status, headers, error }] = rush.replies;
      expect([status, headers.get("retry-after"), error.data]).toMatchObject([
        503,
        "2",
        { code: "SERVICE_UNAVAILABLE", httpStatus: 503, reason: "busy" },
      ]);
      const rest = await fetch(`${shop.url}/api/v1/shop`);
      expect(await rest.json()).toMatchObject({ status: 503, reason: "busy" });
    });
    await rush.done;
    expect([countOf(rush.replies, 200), countOf(rush.replies, 503)]).toEqual([admitted, 20]);
  });
});

test("a batch lists a large catalog once, and a small one or its pages as often as it asks", async () => {
  const backend = await backendForTest();
  async function batch(input) {
    const inputs = encodeURIComponent(JSON.stringify({ ...Array(20).fill(input) }));
    const path = Array(20).fill("catalog.list").join();
    const response = await fetch(`${backend.url}/api/trpc/${path}?batch=1&input=${inputs}`);
    const answers = await response.json();
    return answers.map((it) => it.result?.data.products.length ?? it.error.data.reason);
  }
  expect(await batch(null)).toEqual(Array(20).fill(9));
  await backend.sql`insert into products (id, name, price)
    select 'item-' || n, 'Item', 100 from generate_series(1, 991) as n`;
  expect(await batch(null)).toEqual([1000, ...Array(19).fill("batch_too_large")]);
  expect(await batch({ page: 2 })).toEqual(Array(20).fill(48));
});

describe.skipIf(!hasPostgres)("payments in flight, over two instances", () => {
  async function setUp(env) {
    const backend = await backendForTest({ env: { IDEMPOTENCY_WAIT_MS: "14000", ...env } });
    const urls = [backend.url, (await backend.addInstance()).url];
    backend.simulator.setLatency(50);
    const either = (index) => ({ url: urls[index % 2], ...FLOODER });
    const { customer, topUpInput } = await withWallet(backend, 0);
    const topUps = (count, card) =>
      inParallel(count, (it) => customer.mutate("wallet.topUp", topUpInput(500, card), either(it)));
    async function guests(count, card) {
      const all = await inParallel(count, () => atCheckout(backend, { card }));
      return inParallel(count, (index) => all[index].pay({}, either(index)));
    }
    return { simulator: backend.simulator, topUps, guests };
  }

  test("of one customer's 200 declining cards, 15 are confirmed", async () => {
    const { simulator, topUps } = await setUp();
    const replies = await topUps(200, cards.declined);
    expect([confirms(simulator), countOf(replies, 402)]).toEqual([15, 15]);
    expect(replies.filter((it) => it.headers.has("retry-after"))).toHaveLength(185);
  });

  test("a customer's 30 good top-ups all go through", async () => {
    const { simulator, topUps } = await setUp();
    expect([countOf(await topUps(30), 200), simulator.charges().length]).toEqual([30, 30]);
  });

  test("an address's good cards all go through, and its bad ones stop at the limit", async () => {
    const { simulator, guests } = await setUp({ RATE_LIMIT_FAILURES_PER_ADDRESS_PER_HOUR: "4" });
    expect(countOf(await guests(12), 200)).toBe(12);
    const replies = await guests(12, cards.declined);
    expect([confirms(simulator), countOf(replies, 429)]).toEqual([12 + 4, 8]);
  });
});

test("a payment that must wait for others can be retried, and a known key never waits", async () => {
  const env = { RATE_LIMIT_FAILURES_PER_CUSTOMER_PER_HOUR: "1", IDEMPOTENCY_WAIT_MS: "0" };
  const backend = await backendForTest({ env });
  const { customer, simulator, topUpInput } = await withWallet(backend, 0);
  const topUp = (input) => customer.mutate("wallet.topUp", input);
  const [first, second] = [topUpInput(500), topUpInput(600, cards.challenge)];
  const hold = simulator.hold({ on: "confirm_intent", at: "during" });
  const running = topUp(first);
  await hold.reached;
  const { status, headers, error } = await topUp(second);
  expect([status, headers.get("retry-after"), error.data.reason, error.data.final]).toEqual([
    409,
    "1",
    "too_many_in_flight",
    undefined,
  ]);
  hold.release();
  await running;

  expect((await topUp(second)).data.status).toBe("requires_action");
  expect((await topUp(topUpInput(700))).error.message).toMatch(/waiting for your bank/);
  expect((await topUp(second)).data.status).toBe("requires_action");
});

test("made-up tokens shut out who sent them, and nobody else at their address", async () => {
  const backend = await backendForTest({ env: { RATE_LIMIT_FAILURES_PER_ADDRESS_PER_HOUR: "3" } });
  async function tryMadeUp(count) {
    const { pay } = await atCheckout(backend);
    const statuses = [];
    for (let index = 0; index < count; index++) {
      const madeUp = { idempotencyKey: randomUUID(), confirmationToken: `ctoken_madeup${index}` };
      statuses.push((await pay(madeUp, FLOODER)).status);
    }
    return statuses;
  }
  expect(await tryMadeUp(5)).toEqual([402, 402, 402, 429, 429]);
  expect(await tryMadeUp(3)).toEqual([402, 429, 429]);

  const honest = await atCheckout(backend, { card: cards.declined });
  expect((await honest.pay({}, FLOODER)).error.data.reason).toBe("declined");
  const card = { idempotencyKey: "next", confirmationToken: backend.simulator.createToken() };
  expect((await honest.pay(card, FLOODER)).data.status).toBe("succeeded");
});

test("one mailbox gets 10 receipts an hour, while its orders and all other mail go on", async () => {
  const { backend, staff, buy } = await consoleForTest();
  await backend.sql`update products set price = 0 where id = 'wallpapers'`;
  const spellings = (index) => `${index % 2 ? "Stran.ger" : "stranger"}+${index}@gmail.com`;
  await inParallel(20, (index) => buy({ productId: "wallpapers", email: spellings(index) }));
  const { orderId } = await buy({ email: "stranger@gmail.com" });
  await buy({ email: "other@gmail.com" });
  const mailsTo = (pattern) => backend.sql`select body from mails where recipient like ${pattern}`;

  expect(await backend.sql`select from orders where status = 'paid'`).toHaveLength(22);
  const receipts = await mailsTo("stran%");
  expect(receipts).toHaveLength(10);
  expect(receipts.filter((it) => it.body.includes("no more are mailed"))).toHaveLength(1);
  expect([(await mailsTo("other@%")).length, (await mailsTo("%@example.com")).length]).toEqual([
    1, 22,
  ]);

  await staff.mutate("admin.resendReceipt", { idempotencyKey: "resend", orderId });
  expect(await mailsTo("stran%")).toHaveLength(11);
  await backend.sql`update rate_limits set expire = expire - 3600000`;
  await buy({ email: "stranger@gmail.com" });
  expect(await mailsTo("stran%")).toHaveLength(12);
});

test("tags give a mailbox no more reset links", async () => {
  const customer = (await backendForTest()).customer();
  const replies = await inParallel(7, (index) =>
    customer.auth("request-password-reset", { email: `stranger+${index}@example.com` }),
  );
  expect([countOf(replies, 200), countOf(replies, 429)]).toEqual([5, 2]);
});
