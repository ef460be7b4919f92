import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { EURO_ORDER, failureOf, RETURN_URL, setUpMethods } from "./test-setup";

const bankUrl = (intent) => intent.next_action.redirect_to_url.url;
const visit = async (intent) => (await fetch(bankUrl(intent))).text();
const press = (intent, choice) =>
  fetch(bankUrl(intent), {
    method: "POST",
    body: new URLSearchParams({ choice }),
    redirect: "manual",
  });
const returned = (reply) => Object.fromEntries(new URL(reply.headers.get("location")).searchParams);

test("types that do not suit the money are dropped, and refused at confirmation", async () => {
  const { intents, payWith } = await setUpMethods();
  const typesFor = async (changes) =>
    (await intents.create({ ...EURO_ORDER, ...changes })).payment_method_types;
  expect(await typesFor({ currency: "jpy" })).toEqual(["card", "link"]);
  expect(await typesFor({ amount: 1 })).toEqual(["ideal"]);
  expect(await typesFor({ amount: 1_000_001 })).not.toContain("sepa_debit");
  expect(await typesFor({ amount: 100_000_000 })).toEqual(["card"]);
  expect(
    await failureOf(typesFor({ currency: "usd", allowed_payment_method_types: ["ideal"] })),
  ).toMatchObject({ statusCode: 400, param: "allowed_payment_method_types" });
  expect(await failureOf(payWith("ideal", { ...EURO_ORDER, currency: "usd" }))).toMatchObject({
    statusCode: 400,
    code: "payment_intent_incompatible_payment_method",
  });
});

test("the bank page shows the payment, and approving twice charges once", async () => {
  const { simulator, payWith } = await setUpMethods();
  const intent = await payWith("ideal", { ...EURO_ORDER, description: "<script>" });
  expect(intent.next_action.redirect_to_url.return_url).toBe(RETURN_URL);
  expect(await visit(intent)).toMatch(/iDEAL.*€20\.00.*&#60;script&#62;.*>Approve</s);
  expect(() => simulator.completeChallenge(intent.id, "pass")).toThrow("cannot authenticate");
  expect((await press(intent, "other")).status).toBe(400);

  for (const choice of ["approve", "approve", "refuse"]) {
    expect(returned(await press(intent, choice))).toEqual({
      payment_intent: intent.id,
      payment_intent_client_secret: intent.client_secret,
      redirect_status: "succeeded",
    });
  }
  expect(simulator.charges()).toHaveLength(1);
  expect(simulator.silentDebits()).toEqual([]);
  expect(await visit(intent)).toMatch(/is complete.*Return to the shop/s);
  expect((await fetch(`${simulator.url}/bank/unknown`)).status).toBe(404);
});

test("a customer may approve and stay away, or return elsewhere", async () => {
  const { simulator, payWith } = await setUpMethods();
  const left = await press(await payWith("paypal"), "approve_and_leave");
  expect(await left.text()).not.toContain("href");
  const intent = await payWith("bancontact");
  const page = await (await press(intent, "approve_elsewhere")).text();
  expect(page.replaceAll("&#38;", "&")).toContain(`href="${simulator.returnUrlOf(intent.id)}"`);
  expect(simulator.charges()).toHaveLength(2);
});

test.each([
  ["klarna", "refuse", "payment_method_customer_decline"],
  ["ideal", "refuse", "payment_intent_payment_attempt_failed"],
  ["klarna", "expire", "payment_intent_payment_attempt_expired"],
])("%s, answered with %s, fails the attempt for good", async (type, answer, code) => {
  const { simulator, payWith } = await setUpMethods();
  const { id } = await payWith(type);
  simulator.answerBank(id, answer);
  expect(simulator.answerBank(id, "approve")).toMatchObject({
    status: "requires_payment_method",
    last_payment_error: { code, payment_method: { type } },
  });
  expect(simulator.methodOf(id)).toBe(type);
  expect(simulator.returnUrlOf(id)).toContain("redirect_status=failed");
  expect(simulator.returnUrlOf(id, "succeeded")).toContain("redirect_status=succeeded");
});

test("an approval that Stripe has yet to hear of survives a restart", async () => {
  const directory = mkdtempSync(join(tmpdir(), "simulator-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const stateFile = join(directory, "state");
  const first = await setUpMethods({ stateFile });
  const intent = await first.payWith("ideal");
  expect(returned(await press(intent, "approve_early")).redirect_status).toBe("pending");
  expect(first.statusOf(intent.id)).toBe("requires_action");
  await first.simulator.close();

  const second = await setUpMethods({ stateFile, laterMs: 1 });
  await expect.poll(() => second.statusOf(intent.id), { interval: 5 }).toBe("succeeded");
});

test("approving a canceled intent is one silent debit, and no charge", async () => {
  const { simulator, intents, payWith } = await setUpMethods();
  const intent = await payWith("ideal");
  await intents.cancel(intent.id);
  expect(await visit(intent)).toContain(">Approve<");
  expect(returned(await press(intent, "approve")).redirect_status).toBe("failed");
  expect(await visit(intent)).toMatch(/had canceled.*has debited you.*Return to the shop/s);
  expect(simulator.answerBank(intent.id, "approve").status).toBe("canceled");
  expect(simulator.silentDebits()).toMatchObject([{ intentId: intent.id, amount: 2000 }]);
  expect(simulator.charges()).toEqual([]);
});

test("a bank that knows of the cancel takes no approval, even from a stale page", async () => {
  const { simulator, intents, payWith } = await setUpMethods();
  simulator.setSilentDebits(false);
  const intent = await payWith("ideal");
  await intents.cancel(intent.id);
  expect(await visit(intent)).toMatch(/was canceled.*Return to the shop/s);
  expect(returned(await press(intent, "approve")).redirect_status).toBe("failed");
  expect([simulator.silentDebits(), simulator.charges()]).toEqual([[], []]);
});

test("the page of a replaced attempt cannot approve its successor", async () => {
  const { simulator, intents, payWith, statusOf } = await setUpMethods();
  const first = await payWith("ideal");
  const confirmation_token = simulator.createToken("paypal");
  await intents.confirm(first.id, { confirmation_token, return_url: RETURN_URL });
  await press(first, "approve");
  expect(statusOf(first.id)).toBe("requires_action");
});

test("a cancel can be refused, and a canceled intent can charge late", async () => {
  const { simulator, intents, payWith } = await setUpMethods();
  const { id } = await payWith("ideal");
  simulator.refuseCancels(id, 1);
  expect((await failureOf(intents.cancel(id))).code).toBe("payment_intent_unexpected_state");
  await intents.cancel(id);
  simulator.chargeLate(id);
  simulator.chargeLate(id);
  expect(simulator.charges()).toHaveLength(1);
  expect(simulator.events().at(-1).type).toBe("payment_intent.succeeded");
});

test("the late cases can be set for every redirect", async () => {
  const { simulator, intents, payWith } = await setUpMethods();
  const { id } = await payWith("ideal");
  simulator.setRedirectsCancelable(false);
  expect((await failureOf(intents.cancel(id))).statusCode).toBe(400);
  simulator.setRedirectsCancelable(true);
  await intents.cancel(id);
  simulator.setLateCharges(true);
  expect(simulator.answerBank(id, "approve").status).toBe("succeeded");
});

test("bankPath puts the page on the shop's origin", async () => {
  const { payWith } = await setUpMethods({ bankPath: "/relay" });
  expect(bankUrl(await payWith("ideal"))).toMatch(/^http:\/\/127\.0\.0\.1\/relay\/bank\/\w+$/);
});
