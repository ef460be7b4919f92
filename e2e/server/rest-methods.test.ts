import { expect, test } from "vitest";
import { password, uniqueEmail } from "../support/accounts";
import { methodsForTest } from "../support/methods";
import { readContract } from "../support/rest-contract";

/** Its client fails the test on any answer that the OpenAPI document does not describe. */
async function appAtCheckout(means: string) {
  const shop = await methodsForTest();
  const contract = await readContract(shop.backend.url);
  const app = contract.client();
  const request = await app.prepareCheckout(shop.simulator, means);
  const pay = (changes?: object) => app.send("POST /payments", { ...request, ...changes });
  return { ...shop, ...app, ...request, contract, pay };
}

test("a debit is a 201 that is replayed as processing, and its order tells the end", async () => {
  const { send, pay, key, simulator, contract, ...shop } = await appAtCheckout("sepa_debit");
  const first = await pay();
  expect([first.status, first.body]).toMatchObject([
    201,
    { status: "processing", method: "sepa_debit" },
  ]);
  expect(contract.document.paths["/payments"].post.responses[201].description).toContain(
    "`processing`",
  );
  const order = async () => (await send(`GET /orders/${first.body.orderId}`)).body;
  expect(await order()).toMatchObject({
    status: "pending",
    isProcessing: true,
    method: "sepa_debit",
  });
  expect((await send("GET /cart")).body.payment.status).toBe("processing");
  for (const route of ["POST /payments/resume", "POST /payments/abandon"]) {
    const { status, body } = await send(route, { body: { idempotencyKey: key } });
    expect([status, body], route).toEqual([200, first.body]);
  }

  simulator.settleDebit(shop.lastIntentId(), "failed");
  await shop.reconcileAfter(3_600_000);
  const { status, text, headers } = await pay();
  expect([status, text, headers.get("idempotent-replayed")]).toEqual([201, first.text, "true"]);
  expect(await order()).toMatchObject({ status: "canceled", isProcessing: false });
  expect([simulator.intents().length, simulator.charges()]).toEqual([1, []]);
});

test("a redirect is a 202 with the bank's address, until it is approved or abandoned", async () => {
  const { send, pay, key, body, simulator, lastIntentId } = await appAtCheckout("ideal");
  const open = await pay();
  const { url: redirectUrl } = simulator.intents()[0].next_action.redirect_to_url;
  expect([open.status, open.body]).toMatchObject([
    202,
    { status: "requires_action", method: "ideal", redirectUrl },
  ]);
  await send("POST /payments/abandon", { body: { idempotencyKey: key } });
  expect((await pay()).body).toMatchObject({
    status: 402,
    reason: "canceled_at_bank",
    final: true,
  });

  const again = {
    key: "again",
    body: { ...body, confirmationToken: simulator.createToken("paypal") },
  };
  expect((await pay(again)).status).toBe(202);
  simulator.answerBank(lastIntentId(), "approve");
  const paid = await pay(again);
  expect([paid.status, paid.body.method, simulator.charges().length]).toEqual([201, "paypal", 1]);
  expect((await send("GET /orders")).body.orders.map((it) => it.method)).toEqual([
    "paypal",
    "ideal",
  ]);
});

test("an account saves a method, pays with it and removes it", async () => {
  const { send, pay, body, simulator } = await appAtCheckout("card");
  expect((await send("GET /saved-methods")).status).toBe(401);
  await send("POST /accounts", { body: { email: uniqueEmail(), password } });
  const confirmationToken = simulator.createToken("card", { setupFutureUsage: "off_session" });
  await pay({ body: { ...body, confirmationToken, savesMethod: true } });
  const { methods } = (await send("GET /saved-methods")).body;
  expect(methods).toMatchObject([{ method: "card", last4: "4242" }]);

  const [{ id: savedMethodId }] = methods;
  const topUp = (key) =>
    send("POST /wallet/top-ups", { key, body: { amount: 500, savedMethodId } });
  expect((await topUp("first")).status).toBe(201);
  const remove = async (id) => (await send(`DELETE /saved-methods/${id}`)).status;
  expect([
    await remove(savedMethodId),
    await remove(savedMethodId),
    await remove("pm_none"),
  ]).toEqual([200, 200, 404]);
  expect((await topUp("second")).body).toMatchObject({ status: 402, reason: "saved_method_gone" });
  expect([(await send("GET /saved-methods")).body.methods, simulator.charges().length]).toEqual([
    [],
    2,
  ]);
});
