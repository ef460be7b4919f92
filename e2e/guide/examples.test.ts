import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { createProvider } from "@/docs/examples/provider";
import { signUp } from "../support/accounts";
import { hasPostgres } from "../support/database";
import { gate, inParallel } from "../support/fixtures";
import { startExampleShop } from "./example-shop";
import { BAD_NUMBER, startFakeProvider } from "./fake-provider";

let fake, real, provider, shop, other, customer, idempotencyKey;

beforeAll(async () => {
  fake = await startFakeProvider();
  real = createProvider(fake.url);
  provider = { send: vi.fn(real.send), has: vi.fn(real.has) };
  shop = await startExampleShop({ provider });
  // The embedded database takes one connection.
  other = hasPostgres ? await shop.addInstance() : shop;
  customer = shop.customer();
  await signUp(customer);
});
afterAll(async () => {
  fake.close();
  await shop.close();
});
beforeEach(() => {
  idempotencyKey = randomUUID();
  fake.sent.length = 0;
});

const expireLeases = () => shop.sql`update idempotency_keys set lease_expires_at = now()`;
const pruneKeys = () => shop.sql`delete from idempotency_keys`;
const onBoth = (count, send) => inParallel(count, (index) => send({}, index % 2 ? other : shop));
const distinct = (replies) => [...new Set(replies.map((it) => `${it.status} ${it.text}`))];

describe("spending a credit", () => {
  let left;
  const spend = (input = {}, { url } = shop) =>
    customer.mutate("credits.spend", { idempotencyKey, count: 1, ...input }, { url });

  beforeEach(async () => {
    await shop.sql`delete from credit_balances`;
    left = await shop.grant(customer.cookie(), 5);
  });

  test.skipIf(!hasPostgres)("30 duplicates at two servers spend one", async () => {
    expect(distinct(await onBoth(30, spend))).toEqual(['200 {"result":{"data":{"credits":4}}}']);
    expect(await left()).toBe(4);
  });

  test.skipIf(!hasPostgres)("racing keys never overdraw", async () => {
    const replies = await onBoth(12, (_, to) => spend({ idempotencyKey: randomUUID() }, to));
    expect(replies.filter((it) => it.status === 200)).toHaveLength(5);
    expect(replies.filter((it) => it.status === 412)).toHaveLength(7);
    expect(await left()).toBe(0);
  });

  test("a refusal is final, even once there are enough credits", async () => {
    const refused = await spend({ count: 6 });
    expect(refused.error.data).toMatchObject({ reason: "too_few_credits", final: true });
    await shop.sql`update credit_balances set credits = 10`;
    expect((await spend({ count: 6 })).text).toBe(refused.text);
    expect(await left()).toBe(10);
  });

  test.skipIf(!hasPostgres)("an owner that was taken over is rolled back", async () => {
    const waiting = (count) =>
      expect
        .poll(
          () => shop.sql`select from pg_stat_activity
          where datname = current_database() and wait_event_type = 'Lock'`,
        )
        .toHaveLength(count);
    const replies = [];
    await shop.services.db.transaction(async (tx) => {
      await tx.execute("select from credit_balances for update");
      replies.push(spend());
      await waiting(1);
      await expireLeases();
      replies.push(spend({}, other));
      await waiting(2);
    });
    expect((await Promise.all(replies)).map((it) => it.data.credits)).toEqual([4, 4]);
    expect(await left()).toBe(4);
  });

  test("the protection ends when the key is pruned", async () => {
    await spend();
    await pruneKeys();
    expect((await spend()).data.credits).toBe(3);
  });
});

describe("sending a text", () => {
  const text = { to: "+15005550006", body: "Your parcel is here" };
  const send = (input = {}, { url } = shop) =>
    customer.mutate("texts.send", { idempotencyKey, ...text, ...input }, { url });
  const statusAt = async (to) => (await send({}, to)).data.status;
  const passLag = () => shop.sql`update text_messages set quiet_at = quiet_at - interval '61 s'`;

  /** Starts a request whose owner stops in `provider[call]`, and then loses its lease. */
  async function pauseOwnerIn(call, { hasRun = false } = {}) {
    const [reached, resumed] = [gate(), gate()];
    provider[call].mockImplementationOnce(async (...args) => {
      const early = hasRun && (await real[call](...args));
      reached.open();
      await resumed.opened;
      return hasRun ? early : real[call](...args);
    });
    const reply = send();
    await reached.opened;
    await expireLeases();
    return () => {
      resumed.open();
      return reply;
    };
  }

  test.skipIf(!hasPostgres)("30 duplicates at two servers send one", async () => {
    expect(distinct(await onBoth(30, send))).toEqual([
      '200 {"result":{"data":{"status":"succeeded"}}}',
    ]);
    expect(fake.sent).toEqual([{ reference: expect.any(String), ...text }]);
  });

  test("a lost reply is looked up, and a failed look-up sends nothing", async () => {
    fake.failNextSend("lose-reply");
    expect((await send()).status).toBe(500);
    await passLag();
    fake.lookUps.areDown = true;
    expect((await send()).status).toBe(500);
    fake.lookUps.areDown = false;
    expect(await statusAt(other)).toBe("succeeded");
    expect(fake.sent).toHaveLength(1);
  });

  test("a lost request is resent once, and only after the provider's lag", async () => {
    fake.failNextSend("lose-request");
    await send();
    expect([await statusAt(other), fake.sent.length]).toEqual(["pending", 0]);
    await passLag();
    await onBoth(10, send);
    expect([await statusAt(shop), fake.sent.length]).toEqual(["succeeded", 1]);
  });

  test("a text that the provider lists late is not resent", async () => {
    fake.failNextSend("list-late");
    await send();
    expect(await statusAt(other)).toBe("pending");
    fake.catchUp();
    expect([await statusAt(other), fake.sent.length]).toEqual(["succeeded", 1]);
  });

  test("a provider that lags for longer than was assumed gets a second send", async () => {
    fake.failNextSend("list-late");
    await send();
    await passLag();
    expect([await statusAt(other), fake.sent.length]).toEqual(["succeeded", 2]);
  });

  test.skipIf(!hasPostgres)("a takeover never sends past an owner that may yet", async () => {
    const resume = await pauseOwnerIn("send");
    await passLag();
    expect([await statusAt(other), fake.sent.length]).toEqual(["pending", 0]);
    expect((await resume()).data.status).toBe("succeeded");
    expect(fake.sent).toHaveLength(1);
  });

  test.skipIf(!hasPostgres)("a takeover finds the text of an owner that stopped", async () => {
    const resume = await pauseOwnerIn("send", { hasRun: true });
    expect(await statusAt(other)).toBe("succeeded");
    expect((await resume()).data.status).toBe("succeeded");
    expect(fake.sent).toHaveLength(1);
  });

  test.skipIf(!hasPostgres)("an owner that wakes with a stale 'no' sends nothing", async () => {
    fake.failNextSend("lose-request");
    await send();
    await passLag();
    const resume = await pauseOwnerIn("has", { hasRun: true });
    expect(await statusAt(other)).toBe("succeeded");
    expect((await resume()).data.status).toBe("succeeded");
    expect(fake.sent).toHaveLength(1);
  });

  test.skipIf(!hasPostgres)("a send that died unsent waits for a person's word", async () => {
    const reached = gate();
    provider.send.mockImplementationOnce(() => new Promise(() => reached.open()));
    send().catch(() => {});
    await reached.opened;
    await expireLeases();
    await passLag();
    expect(await statusAt(other)).toBe("pending");
    await shop.sql`update text_messages set quiet_at = now() where key = ${idempotencyKey}`;
    expect([await statusAt(other), fake.sent.length]).toEqual(["succeeded", 1]);
  });

  test("a rejection is final", async () => {
    const refused = await send({ to: BAD_NUMBER });
    expect(refused.error.data).toMatchObject({ reason: "rejected", final: true });
    expect((await send({ to: BAD_NUMBER })).text).toBe(refused.text);
    expect(fake.sent).toEqual([]);
  });

  test("the row still protects a key that has been pruned", async () => {
    await send();
    await pruneKeys();
    expect((await send({ body: "Another text" })).status).toBe(422);
    expect([await statusAt(other), fake.sent.length]).toEqual(["succeeded", 1]);
  });
});
