import { describe, expect, test } from "vitest";
import { signIn } from "../support/accounts";
import { WEBHOOK_PATH } from "../support/backend";
import { hasPostgres } from "../support/database";
import {
  atCheckout,
  backendForTest,
  cards,
  inParallel,
  shopForTest,
  withWallet,
} from "../support/fixtures";

const WHOLLY_WITH_CREDIT = { credit: 1900, confirmationToken: undefined };

async function setUp(credit, purchase) {
  const backend = await backendForTest();
  const staff = await backend.staff();
  const refund = ({ paymentId }, amount, more) =>
    staff.mutate("refunds.create", {
      idempotencyKey: crypto.randomUUID(),
      paymentId,
      amount,
      ...more,
    });
  const atStripe = () => backend.simulator.refunds().map((it) => it.amount);
  return { backend, refund, atStripe, ...(await withWallet(backend, credit, purchase)) };
}

describe.skipIf(!hasPostgres)("over two server processes", () => {
  test("50 identical top-ups: charged and credited once", async () => {
    const shop = await shopForTest({
      servers: 2,
      env: { IDEMPOTENCY_WAIT_MS: "14000" },
      simulator: { latencyMs: 100 },
    });
    const { customer, simulator, topUpInput, balance } = await withWallet(shop, 0);
    const input = topUpInput(2500);
    const replies = await inParallel(50, (index) =>
      customer.mutate("wallet.topUp", input, { url: shop.servers[index % 2].url }),
    );
    expect(replies.map((it) => [it.status, it.text])).toEqual(
      Array(50).fill([200, replies[0].text]),
    );
    expect([simulator.charges().length, await balance()]).toEqual([1, 2500]);
  });

  test("50 orders racing for a balance that covers 3: exactly 3 paid", async () => {
    const shop = await shopForTest({ servers: 2 });
    const { email, simulator, balance, orders } = await withWallet(shop, 3 * 1900 + 1000);
    // Each browser filled its own cart as a guest, and then signed in to the one account.
    const browsers = await inParallel(50, () => atCheckout(shop));
    for (const { customer } of browsers) await signIn(customer, email);
    const replies = await Promise.all(
      browsers.map(({ pay }, index) =>
        pay(WHOLLY_WITH_CREDIT, { url: shop.servers[index % 2].url }),
      ),
    );
    expect(replies.filter((it) => it.data?.status === "succeeded")).toHaveLength(3);
    expect(replies.filter((it) => it.error?.data.reason === "credit_short")).toHaveLength(47);
    expect([await balance(), (await orders()).length, simulator.charges().length]).toEqual([
      1000, 4, 1,
    ]);
  });
});

describe("paying with credit", () => {
  test("wholly never calls Stripe, and a pruned key's retry spends nothing more", async () => {
    const { backend, simulator, pay, balance } = await setUp(5000);
    const calls = simulator.requests().length;
    const receipt = await pay(WHOLLY_WITH_CREDIT);
    await backend.sql`delete from idempotency_keys`;
    expect((await pay(WHOLLY_WITH_CREDIT)).text).toBe(receipt.text);
    expect([receipt.data.status, await balance(), simulator.requests().length]).toEqual([
      "succeeded",
      3100,
      calls,
    ]);
    expect(await backend.audit()).toEqual([]);
  });

  test("in part holds the credit, and a failed card part returns it", async () => {
    const { backend, simulator, pay, balance } = await setUp(1000, { card: cards.challenge });
    await pay({ credit: 1000 });
    expect(await balance()).toBe(0);
    simulator.completeChallenge(simulator.intents()[1].id, "fail");
    expect([(await pay({ credit: 1000 })).status, await balance()]).toEqual([402, 1000]);

    await pay({
      credit: 1000,
      idempotencyKey: "another",
      confirmationToken: simulator.createToken(),
    });
    expect([simulator.charges().map((it) => it.amount), await balance()]).toEqual([[1000, 900], 0]);
    expect(await backend.audit()).toEqual([]);
  });

  test("is refused with the reason, and takes nothing", async () => {
    const { backend, pay, balance } = await setUp(1880);
    const cases = [
      [{ credit: 1901 }, "The credit cannot be more than the total."],
      [{ credit: -1 }, "credit"],
      [
        { credit: 1000, confirmationToken: undefined },
        "confirmationToken or savedMethodId is needed",
      ],
      [{ credit: 1880 }, "A payment must be at least $0.50."],
      [WHOLLY_WITH_CREDIT, "You have only $18.80 of store credit."],
    ];
    for (const [changes, message] of cases) {
      expect(
        (await pay({ idempotencyKey: crypto.randomUUID(), ...changes })).error.message,
      ).toContain(message);
    }
    expect((await (await atCheckout(backend)).pay({ credit: 100 })).error.data.reason).toBe(
      "no_account",
    );
    expect(await balance()).toBe(1880);
  });
});

test("a top-up credits nothing until its card is charged, and a new tab finds it meanwhile", async () => {
  const { backend, simulator, customer, topUpInput, balance } = await setUp(0);
  expect((await customer.mutate("wallet.topUp", topUpInput(49))).status).toBe(412);
  expect((await customer.mutate("wallet.topUp", topUpInput(500, cards.declined))).status).toBe(402);
  const input = topUpInput(700, cards.challenge);
  await customer.mutate("wallet.topUp", input);
  expect((await customer.query("wallet.get")).data).toMatchObject({
    balance: 0,
    topUp: { idempotencyKey: input.idempotencyKey, status: "pending" },
  });
  simulator.completeChallenge(simulator.intents()[1].id, "pass");
  await backend.passTime(60_000);
  await backend.reconcile();
  expect(await balance()).toBe(700);
});

describe("a refund", () => {
  test("goes back the way that the money came, the card first", async () => {
    const { backend, pay, refund, atStripe, balance } = await setUp(1000);
    const { data } = await pay({ credit: 1000 });
    await refund(data, 600);
    expect([atStripe(), await balance()]).toEqual([[600], 0]);
    await refund(data, 1300);
    expect([atStripe(), await balance()]).toEqual([[600, 300], 1000]);
    expect([(await refund(data, 1)).status, await backend.audit()]).toEqual([412, []]);
  });

  test("as credit reaches the account that a guest joined after buying", async () => {
    const { backend, email, refund, atStripe, balance } = await setUp(0);
    const guest = await atCheckout(backend);
    const { data } = await guest.pay();
    await signIn(guest.customer, email);
    await refund(data, 1200, { destination: "credit" });
    expect([atStripe(), await balance(), (await refund(data, 701)).status]).toEqual([
      [],
      1200,
      412,
    ]);
  });

  test("of a top-up takes the credit back first, and returns it if the refund fails", async () => {
    const { backend, simulator, topUp, pay, refund, balance } = await setUp(3000);
    expect((await refund(topUp, 100, { destination: "credit" })).error.data.reason).toBe(
      "top_up_as_credit",
    );
    const send = simulator.hold({ on: "create_refund", at: "before" });
    const refunding = refund(topUp, 2000);
    await send.reached;
    expect([await balance(), (await pay(WHOLLY_WITH_CREDIT)).status]).toEqual([1000, 412]);
    send.release();
    await refunding;
    simulator.settleRefund(simulator.refunds()[0].id, "failed");
    await backend.reconcile();
    expect([await balance(), await backend.audit()]).toEqual([3000, []]);
  });

  test("of a spent top-up is refused here, and from the dashboard takes what is left", async () => {
    const { backend, simulator, topUp, pay, refund, balance } = await setUp(3000);
    await pay(WHOLLY_WITH_CREDIT);
    expect((await refund(topUp, 3000)).error.message).toContain("only $11.00 of this credit left");
    simulator.refundInDashboard(simulator.intents()[0].id);
    await backend.reconcile();
    expect([await balance(), await backend.audit()]).toEqual([0, []]);
    expect(await backend.sql`select kind from alarms`).toEqual([{ kind: "over_refunded" }]);
  });
});

test("the ledger refuses changes and overdrafts, and the audit finds a forged entry", async () => {
  const { backend } = await setUp(1000);
  const { sql } = backend;
  const forge = (amount, balanceAfter) => sql`
    insert into wallet_entries (customer_id, kind, source_id, order_id, amount, balance_after, currency)
    select customer_id, 'refund', gen_random_uuid(), order_id, ${amount}, ${balanceAfter}, currency from wallet_entries`;
  await expect(sql`update wallet_entries set amount = 1`).rejects.toMatchObject({
    cause: { code: "P0001" },
  });
  await expect(forge(-1001, -1)).rejects.toMatchObject({ cause: { code: "23514" } });
  await forge(500, 1000);
  expect((await backend.audit()).map((it) => it.kind)).toEqual([
    "books_disagree_with_wallet",
    "wrong_listed_balance",
    "wrong_wallet_balance",
    "wallet_disagrees_with_order",
  ]);
});

test("a top-up that is charged back loses its credit, until the dispute is won", async () => {
  const { backend, simulator, pay, balance } = await setUp(5000);
  await pay(WHOLLY_WITH_CREDIT);
  simulator.setWebhooks({ url: backend.url + WEBHOOK_PATH, fate: () => "repeat" });
  const dispute = simulator.openDispute(simulator.intents()[0].id);
  const balanceAfter = async (outcome) => {
    if (outcome) simulator.closeDispute(dispute.id, outcome);
    await simulator.webhooksSettled();
    return balance();
  };
  expect([await balanceAfter(), await balanceAfter("lost"), await balanceAfter("won")]).toEqual([
    0, 0, 3100,
  ]);
  expect(await backend.sql`select kind from alarms`).toEqual([{ kind: "over_refunded" }]);
  expect(await backend.audit()).toEqual([]);
});

test("the ledger is read page by page, with the balance after each entry, in each currency", async () => {
  const { backend, customer } = await setUp(1000);
  await backend.sql`
    insert into wallet_entries (customer_id, kind, source_id, order_id, amount, balance_after, currency)
    select customer_id, 'refund', gen_random_uuid(), order_id, 10,
      case when n > 97 then (n - 97) * 10 else 1000 + n * 10 end, case when n > 97 then 'eur' else 'usd' end
    from wallet_entries, generate_series(1, 99) as n order by n`;
  const first = (await customer.query("wallet.get")).data;
  const second = (await customer.query("wallet.get", { cursor: first.nextCursor })).data;
  expect(first).toMatchObject({ balance: 1970, otherBalances: [{ currency: "eur", balance: 20 }] });
  expect([...first.entries, ...second.entries].map((it) => it.balanceAfter)).toEqual([
    ...[20, 10],
    ...Array.from({ length: 98 }, (_, index) => 1970 - index * 10),
  ]);
  expect([first.entries.length, second.nextCursor]).toEqual([50, null]);
});
