import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { hasPostgres } from "../support/database";
import { atCheckout, inParallel, withWallet } from "../support/fixtures";
import { methodsForTest } from "../support/methods";

async function account({ backend, simulator }) {
  const holder = await withWallet(backend, 0);
  const { customer } = holder;
  const topUp = (means, options) =>
    customer.mutate(
      "wallet.topUp",
      { idempotencyKey: randomUUID(), amount: 500, ...means },
      options,
    );
  const saving = (method) => ({
    confirmationToken: simulator.createToken(method, { setupFutureUsage: "off_session" }),
    savesMethod: true,
  });
  const list = async () => (await customer.query("savedMethods.list")).data.methods;
  return { ...holder, topUp, saving, list };
}

test("a method is saved only with consent, pays once for each key, and is gone once removed", async () => {
  const shop = await methodsForTest();
  const { simulator } = shop;
  const { customer, pay, topUp, saving, list } = await account(shop);
  await topUp({ confirmationToken: simulator.createToken() });
  expect([await list(), simulator.customers()]).toEqual([[], []]);

  await topUp(saving("card"));
  await topUp(saving("sepa_debit"));
  const [debit, card] = await list();
  expect(debit).toMatchObject({ method: "sepa_debit", last4: "3201" });
  expect(card).toMatchObject({ method: "card", brand: "visa", last4: "4242" });
  expect((await topUp({ savedMethodId: debit.id })).data.status).toBe("processing");

  const savedMethodId = card.id;
  const replies = await inParallel(5, () => pay({ confirmationToken: undefined, savedMethodId }));
  expect(replies.map((it) => it.data)).toMatchObject(
    Array(5).fill({ status: "succeeded", method: "card" }),
  );
  expect(simulator.charges()).toHaveLength(3);
  const confirm = simulator.requests().findLast((it) => it.endpoint === "confirm_intent");
  expect(confirm.params).toMatchObject({ payment_method: card.id, use_stripe_sdk: "true" });

  const remove = () => customer.mutate("savedMethods.remove", { savedMethodId });
  expect([(await remove()).status, (await remove()).status]).toEqual([200, 200]);
  expect(await list()).toEqual([debit]);
  expect((await topUp({ savedMethodId })).error.data.reason).toBe("saved_method_gone");
  expect(simulator.charges()).toHaveLength(3);
});

test.each([[["card"]], [["card", "ideal"]]])(
  "among %j, nobody can pay with or remove another's method",
  async (methods) => {
    const shop = await methodsForTest({ methods });
    const [owner, other, newcomer] = await inParallel(3, () => account(shop));
    for (const { topUp, saving } of [owner, other]) await topUp(saving("card"));
    const [{ id: savedMethodId }] = await owner.list();

    for (const { topUp, customer } of [other, newcomer]) {
      expect((await topUp({ savedMethodId })).error.data.reason).toBe("saved_method_gone");
      expect((await customer.mutate("savedMethods.remove", { savedMethodId })).status).toBe(404);
    }
    const guest = await atCheckout(shop.backend);
    for (const means of [{ confirmationToken: undefined, savedMethodId }, { savesMethod: true }]) {
      const reply = await guest.pay({ ...means, idempotencyKey: randomUUID() });
      expect(reply.error.data.reason).toBe("account_needed");
    }
    // Stripe would refuse it too, but it is never asked to.
    expect(guest.calls("confirm_intent")).toHaveLength(2);
    expect(await owner.list()).toHaveLength(1);
  },
);

test("a method that cannot be saved, or two means at once, are refused with the reason", async () => {
  const shop = await methodsForTest();
  const { topUp, saving } = await account(shop);
  expect((await topUp(saving("klarna"))).error.data.reason).toBe("method_not_savable");
  for (const means of [{ ...saving("card"), savedMethodId: "pm_1" }, {}]) {
    expect((await topUp(means)).status).toBe(400);
  }
  expect(shop.simulator.charges()).toEqual([]);
});

test.skipIf(!hasPostgres)(
  "racing first saves on two servers, and a lost reply, make one Customer",
  async () => {
    const shop = await methodsForTest();
    const { backend, simulator } = shop;
    const urls = [backend.url, (await backend.addInstance()).url];
    const { topUp, saving, list } = await account(shop);
    simulator.setLatency(50);
    simulator.addFault({ on: "create_customer", effect: "drop_reply" });
    const replies = await inParallel(10, (n) => topUp(saving("card"), { url: urls[n % 2] }));
    expect(replies.map((it) => it.data.status)).toEqual(Array(10).fill("succeeded"));
    expect([simulator.customers().length, (await list()).length]).toEqual([1, 10]);
  },
);
