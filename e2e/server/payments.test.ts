import { describe, expect, test } from "vitest";
import { purchaseOfCart } from "@/server/orders/checkout";
import { registerInstallation } from "@/server/payments/installation";
import { hasPostgres } from "../support/database";
import { cards, checkoutForTest, inParallel } from "../support/fixtures";

const PRINT = { productId: "numbered-print" };

describe("a payment", () => {
  test("is created unconfirmed under payment_<id>, then confirmed under its own key", async () => {
    const { simulator, pay, input, orders } = await checkoutForTest({ quantity: 2 });
    const { paymentId, orderId, status } = (await pay()).data;
    expect(status).toBe("succeeded");
    const [create, confirm, ...rest] = simulator.requests();
    expect(create).toMatchObject({
      endpoint: "create_intent",
      idempotencyKey: `payment_${paymentId}`,
    });
    expect(Object.keys(create.params)).not.toContain("confirm");
    expect(confirm).toMatchObject({
      idempotencyKey: `payment_${paymentId}_confirm`,
      params: { confirmation_token: input.confirmationToken },
    });
    expect(rest).toEqual([]);
    expect(simulator.charges()).toMatchObject([
      { amount: 3800, currency: "usd", metadata: { payment_id: paymentId } },
    ]);
    expect(await orders()).toMatchObject([
      { id: orderId, status: "paid", total: 3800, refunded: 0 },
    ]);
  });

  test("closes its cart, and the same thing can be bought again on purpose", async () => {
    const { simulator, customer, pay, input } = await checkoutForTest();
    const first = await pay();
    expect((await pay({ idempotencyKey: "second-tab" })).text).toBe(first.text);
    expect((await customer.query("cart.get")).data).toMatchObject({ id: null, lines: [] });
    const next = await customer.prepareCheckout(simulator);
    expect(next.cartId).not.toBe(input.cartId);
    expect((await pay(next)).data.status).toBe("succeeded");
    expect(simulator.charges()).toHaveLength(2);
  });

  test("gives the same receipt when a crash has lost its unflushed answer", async () => {
    const { backend, simulator, pay } = await checkoutForTest();
    const receipt = await pay();
    const calls = simulator.requests().length;
    await backend.sql`update idempotency_keys set answer = null, lease_expires_at = now()`;
    const rebuilt = await pay();
    expect(rebuilt.headers.get("idempotent-replayed")).toBeNull();
    expect([rebuilt.status, rebuilt.text]).toEqual([200, receipt.text]);
    expect(simulator.requests()).toHaveLength(calls);
  });

  test("freezes its cart and holds its stock until it is canceled", async () => {
    const { backend, customer, pay, abandon, stock } = await checkoutForTest({
      ...PRINT,
      card: cards.challenge,
    });
    await pay();
    const edit = () => customer.mutate("cart.setItem", { ...PRINT, quantity: 2 });
    expect((await edit()).error.data).toMatchObject({ httpStatus: 412, reason: "cart_frozen" });
    const frozen = (await customer.query("cart.get")).data;
    await backend.sql`update products set price = price + 100, name = 'Renamed'`;
    expect((await customer.query("cart.get")).data).toEqual(frozen);
    expect(await stock()).toBe(2);
    await abandon();
    expect([(await edit()).status, await stock()]).toEqual([200, 3]);
  });

  test("stores no card data and no client secret", async () => {
    const { backend, simulator, pay } = await checkoutForTest({ card: cards.challenge });
    const { clientSecret } = (await pay()).data;
    simulator.completeChallenge(simulator.intents()[0].id, "pass");
    const { data } = await pay();
    expect(Object.keys(data)).toEqual(["orderId", "paymentId", "status", "method"]);
    const [{ dump }] =
      await backend.sql`select schema_to_xml('public', true, false, '')::text as dump`;
    expect(dump).toContain(data.paymentId);
    for (const secret of [clientSecret, cards.challenge, "last4"]) {
      expect(dump + backend.logs()).not.toContain(secret);
    }
  });
});

describe("a decline", () => {
  test("is canceled at Stripe before it is called failed, and its replay never reaches Stripe", async () => {
    const { simulator, pay, orders, stock } = await checkoutForTest({
      ...PRINT,
      card: cards.insufficientFunds,
    });
    const declined = await pay();
    expect(declined.error.data).toMatchObject({
      httpStatus: 402,
      reason: "insufficient_funds",
      final: true,
    });
    expect(simulator.intents()).toMatchObject([{ status: "canceled" }]);
    const calls = simulator.requests().length;
    expect((await pay()).text).toBe(declined.text);
    expect(simulator.requests()).toHaveLength(calls);
    expect([await stock(), (await orders())[0].status]).toEqual([3, "canceled"]);

    const retry = await pay({ idempotencyKey: "new", confirmationToken: simulator.createToken() });
    expect(retry.data.status).toBe("succeeded");
    expect(simulator.charges()).toHaveLength(1);
  });

  test("of a lost card looks like any other", async () => {
    const { pay } = await checkoutForTest({ card: cards.lost });
    const { text, error } = await pay();
    expect(error.data.reason).toBe("declined");
    expect(text).not.toMatch(/lost/i);
  });

  test("stays pending while the cancel cannot get through, under a fresh key each time", async () => {
    const { simulator, pay, calls } = await checkoutForTest({ card: cards.declined });
    const mend = simulator.addFault({ on: "cancel_intent", effect: "stored_500", times: Infinity });
    expect((await pay()).data.status).toBe("pending");
    mend();
    expect((await pay()).error.data.reason).toBe("declined");
    const keys = calls("cancel_intent").map((it) => it.idempotencyKey);
    expect(new Set(keys).size).toBe(keys.length);
  });
});

describe("3-D Secure", () => {
  test.each([
    ["passed", cards.challenge, "pass", 200, 1],
    ["failed", cards.challenge, "fail", 402, 0],
    ["passed and then declined", cards.challengeThenDeclined, "pass", 402, 0],
  ])("a challenge that is %s", async (_, card, result, status, charges) => {
    const { simulator, pay } = await checkoutForTest({ card });
    const [first, again] = [await pay(), await pay()];
    const [intent] = simulator.intents();
    expect(first.data).toMatchObject({
      status: "requires_action",
      clientSecret: intent.client_secret,
    });
    expect(again.data).toEqual(first.data);
    simulator.completeChallenge(intent.id, result);
    expect((await pay()).status).toBe(status);
    expect(simulator.intents()).toMatchObject([{ status: charges ? "succeeded" : "canceled" }]);
    expect(simulator.charges()).toHaveLength(charges);
  });

  test("a second tab's key joins the payment, and stays bound to it after it fails", async () => {
    const { simulator, pay, abandon } = await checkoutForTest({ card: cards.challenge });
    const { paymentId } = (await pay()).data;
    const secondTab = {
      idempotencyKey: "tab-2",
      expectedTotal: 1,
      confirmationToken: simulator.createToken(),
    };
    expect((await pay(secondTab)).data.paymentId).toBe(paymentId);
    await abandon();
    expect((await pay(secondTab)).error.data).toMatchObject({ httpStatus: 402, paymentId });
    expect(simulator.intents()).toHaveLength(1);
  });
});

describe("when Stripe's reply is lost or wrong", () => {
  test("losing the create's reply leaves exactly one intent", async () => {
    const { simulator, payUntilFinal, calls } = await checkoutForTest();
    // More than the SDK's own one resend after a reset.
    simulator.addFault({ on: "create_intent", effect: "drop_reply", times: 7 });
    const { paymentId } = (await payUntilFinal()).data;
    expect(calls("create_intent").map((it) => it.idempotencyKey)).toEqual(
      Array(8).fill(`payment_${paymentId}`),
    );
    expect([simulator.intents().length, simulator.charges().length]).toEqual([1, 1]);
  });

  test("Stripe charges and the connection drops: the retry ends with one charge", async () => {
    const { simulator, pay } = await checkoutForTest();
    simulator.addFault({ on: "confirm_intent", effect: "drop_reply", times: Infinity });
    simulator.addFault({ on: "retrieve_intent", effect: "drop_request", times: Infinity });
    expect((await pay()).data.status).toBe("pending");
    expect(simulator.charges()).toHaveLength(1);
    simulator.clearFaults();
    expect((await pay()).data.status).toBe("succeeded");
    expect(simulator.charges()).toHaveLength(1);
  });

  test.each(["rate_limit", "unauthorized"])(
    "the SDK resends after a reset and meets %s: the charge is found, not called failed",
    async (effect) => {
      const { simulator, payUntilFinal } = await checkoutForTest();
      simulator.addFault({ on: "confirm_intent", effect: "drop_reply" });
      simulator.addFault({ on: "confirm_intent", effect });
      expect((await payUntilFinal()).data.status).toBe("succeeded");
      expect(simulator.faultCounts()[effect]).toBe(1);
      expect(simulator.charges()).toHaveLength(1);
    },
  );

  test.each([
    ["create_intent", "stored_500", 402],
    ["create_intent", "stored_500_after_work", 402],
    ["confirm_intent", "stored_500", 402],
    ["confirm_intent", "stored_500_after_work", 200],
    ...["create_intent", "confirm_intent"].flatMap((on) =>
      ["drop_request", "rate_limit", "lock_timeout", "key_in_use", "unavailable", "html_502"].map(
        (effect) => [on, effect, 200],
      ),
    ),
  ])("%s with %s ends as %i, which the ledger bears out", async (on, effect, status) => {
    const { simulator, payUntilFinal } = await checkoutForTest();
    simulator.addFault({ on, effect });
    expect((await payUntilFinal()).status).toBe(status);
    expect(simulator.charges()).toHaveLength(status === 200 ? 1 : 0);
    if (on === "confirm_intent")
      expect(simulator.intents()[0].status).toMatch(/succeeded|canceled/);
  });

  test("a token that Stripe does not know, or that paid for another cart, fails cleanly", async () => {
    const { simulator, customer, pay, input } = await checkoutForTest();
    await pay();
    for (const confirmationToken of [input.confirmationToken, "ctoken_unknown"]) {
      const reply = await pay({
        ...(await customer.prepareCheckout(simulator)),
        confirmationToken,
      });
      expect(reply.error.data).toMatchObject({ httpStatus: 402, reason: "token_invalid" });
    }
    expect(simulator.charges()).toHaveLength(1);
  });

  test("a retry after a restored backup forgot the payment finds its charge", async () => {
    const { backend, simulator, pay } = await checkoutForTest();
    await pay();
    await backend.sql`truncate idempotency_keys, payment_keys, payments, orders, daily_totals cascade`;
    expect((await pay()).data.status).toBe("succeeded");
    expect(simulator.charges()).toHaveLength(1);
    expect(await backend.audit()).toEqual([]);
  });

  test("a restored row that never learnt its intent is not expired over its charge", async () => {
    const { backend, simulator, pay } = await checkoutForTest({ card: cards.challenge });
    await pay();
    simulator.completeChallenge(simulator.intents()[0].id, "pass");
    await backend.sql`update payments set intent_id = null`;
    await backend.passTime(3_600_000);
    expect((await pay()).data.status).toBe("succeeded");
    expect([simulator.intents().length, simulator.charges().length]).toEqual([1, 1]);
  });

  test("a client that retries in a loop is answered, without a call to Stripe each time", async () => {
    const { pay, calls } = await checkoutForTest({ card: cards.challenge });
    const statuses = new Set();
    for (let count = 0; count < 100; count++) statuses.add((await pay()).data.status);
    expect([...statuses]).toEqual(["requires_action", "pending"]);
    expect(calls("retrieve_intent").length).toBeLessThan(70);
  });
});

describe("payments.abandon", () => {
  test("closes a key that has no payment for good", async () => {
    const { backend, simulator, pay, abandon } = await checkoutForTest();
    expect((await abandon()).data).toMatchObject({ status: "failed", paymentId: null });
    expect((await pay()).status).toBe(402);
    await backend.sql`delete from idempotency_keys`;
    expect((await pay()).status).toBe(402);
    expect(simulator.requests()).toEqual([]);
  });

  test("does not tell a guest whose cookie was replaced that their payment failed", async () => {
    const { backend, simulator, pay, input } = await checkoutForTest();
    await pay();
    const sameBrowser = backend.customer();
    await sameBrowser.prepareCheckout(simulator);
    const { idempotencyKey, cartId } = input;
    expect((await sameBrowser.mutate("payments.abandon", { idempotencyKey, cartId })).status).toBe(
      401,
    );
  });

  test("reports a success that came first", async () => {
    const { simulator, pay, abandon, orders } = await checkoutForTest({ card: cards.challenge });
    await pay();
    const cancel = simulator.hold({ on: "cancel_intent", at: "before" });
    const abandoned = abandon();
    await cancel.reached;
    simulator.completeChallenge(simulator.intents()[0].id, "pass");
    cancel.release();
    expect((await abandoned).data.status).toBe("succeeded");
    expect(await orders()).toMatchObject([{ status: "paid" }]);
  });

  test.each(["create_intent", "confirm_intent"])(
    "beats a %s that is stuck on its way",
    async (on) => {
      const { simulator, pay, abandon } = await checkoutForTest();
      const stuck = simulator.hold({ on, at: "before" });
      const paying = pay();
      await stuck.reached;
      expect((await abandon()).data).toMatchObject({ status: "failed", reason: "canceled" });
      stuck.release();
      expect((await paying).status).toBe(402);
      expect(simulator.charges()).toEqual([]);
    },
  );

  test("cannot touch or see another customer's payment", async () => {
    const { backend, simulator, input, pay } = await checkoutForTest({ card: cards.challenge });
    const { orderId } = (await pay()).data;
    const stranger = backend.customer();
    await stranger.prepareCheckout(simulator);
    const key = { idempotencyKey: input.idempotencyKey };
    expect((await stranger.mutate("payments.resume", key)).status).toBe(404);
    expect((await stranger.mutate("payments.abandon", key)).data.paymentId).toBeNull();
    expect((await stranger.query("orders.get", { orderId })).status).toBe(404);
    expect((await stranger.query("orders.list")).data.orders).toEqual([]);
    expect((await pay()).data.status).toBe("requires_action");
  });
});

describe("with the middleware bypassed", () => {
  async function setUp() {
    const checkout = await checkoutForTest();
    const { backend, input } = checkout;
    const [{ id: customerId }] = await backend.sql`select id from customers`;
    const instances = [backend, ...(await inParallel(3, () => backend.addInstance()))];
    function charge(key, index) {
      const { db, payments } = instances[index % 4].services;
      const request = { customerId, key, fingerprint: "same" };
      const ctx = { request, transaction: (work) => db.transaction(work) };
      const price = (tx) =>
        purchaseOfCart(
          tx,
          {
            customer: { id: customerId, ids: [customerId] },
            origin: backend.url,
            locale: "en-US",
            visitor: { clientHash: () => "" },
          },
          input,
        );
      return payments.charge(ctx, { cartId: input.cartId, price });
    }
    return { ...checkout, charge };
  }

  test.skipIf(!hasPostgres).each([
    ["one key", () => "key"],
    ["different keys", (index) => `key-${index}`],
  ])("the unique payment rows alone make 50 calls with %s one charge", async (_, keyOf) => {
    const { simulator, charge, orders } = await setUp();
    const answers = await inParallel(50, (index) => charge(keyOf(index), index));
    expect(new Set(answers.map((it) => it.paymentId)).size).toBe(1);
    expect([simulator.intents().length, simulator.charges().length]).toEqual([1, 1]);
    expect(await orders()).toHaveLength(1);
  });

  test.each([
    ["success", undefined],
    ["decline", cards.declined],
  ])("a pruned key finds its %s, and refuses another payload", async (_, card) => {
    const { backend, simulator, pay } = await checkoutForTest({ card });
    const first = await pay();
    await backend.sql`delete from idempotency_keys`;
    expect((await pay({ email: "other@example.com" })).status).toBe(422);
    expect((await pay()).text).toBe(first.text);
    expect(simulator.intents()).toHaveLength(1);
  });
});

test("live payments never share a database with others", async () => {
  const { backend, pay } = await checkoutForTest();
  const { db, installationId } = backend.services;
  await pay();
  await expect(registerInstallation(db, "live")).rejects.toThrow("holds simulated payments");
  expect(await registerInstallation(db, "test")).toBe(installationId);
  await backend.sql`update installation set mode = 'live'`;
  await expect(registerInstallation(db, "test")).rejects.toThrow("holds live payments");
});

test("orders are listed newest first, a page at a time", async () => {
  const { simulator, customer, pay } = await checkoutForTest();
  const placed = [];
  while (placed.length < 52)
    placed.unshift((await pay(await customer.prepareCheckout(simulator))).data.orderId);
  const first = (await customer.query("orders.list")).data;
  const second = (await customer.query("orders.list", { cursor: first.nextCursor })).data;
  expect([...first.orders, ...second.orders].map((it) => it.id)).toEqual(placed);
  expect([first.orders.length, second.nextCursor]).toEqual([50, null]);
});
