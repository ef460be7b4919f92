import { expect, test } from "vitest";
import { ACH_ORDER, failureOf, RETURN_URL, setUpMethods } from "./test-setup";

const DAY_MS = 24 * 60 * 60 * 1000;
const soon = (read) => expect.poll(read, { interval: 5 });

test("a debit is processing, and charges once when it settles", async () => {
  const { simulator, intents, payWith } = await setUpMethods();
  const { id, status, latest_charge } = await payWith("sepa_debit");
  expect([status, simulator.events().at(-1).type]).toEqual([
    "processing",
    "payment_intent.processing",
  ]);
  expect(simulator.charges()).toEqual([]);
  const again = { payment_method: "pm_card_visa", return_url: RETURN_URL };
  for (const call of [() => intents.cancel(id), () => intents.confirm(id, again)]) {
    expect((await failureOf(call())).code).toBe("payment_intent_unexpected_state");
  }
  for (const outcome of ["succeeded", "succeeded", "failed"]) {
    expect(simulator.settleDebit(id, outcome).status).toBe("succeeded");
  }
  expect(simulator.charges()).toMatchObject([{ id: latest_charge }]);
});

test("a debit that fails or is canceled never charges", async () => {
  const { simulator, intents, payWith } = await setUpMethods();
  const [failed, canceled] = [await payWith("sepa_debit"), await payWith("sepa_debit")];
  expect(simulator.settleDebit(failed.id, "failed")).toMatchObject({
    status: "requires_payment_method",
    last_payment_error: { code: "insufficient_funds" },
  });
  expect(simulator.events().at(-1).type).toBe("payment_intent.payment_failed");
  simulator.setDebitsCancelable(true);
  await intents.cancel(canceled.id);
  for (const { id } of [failed, canceled]) simulator.settleDebit(id, "succeeded");
  expect(simulator.charges()).toEqual([]);
});

test("a return is a lost dispute with no appeal, even after a refund", async () => {
  const { simulator, stripe, payWith } = await setUpMethods();
  const { id } = await payWith("sepa_debit");
  simulator.settleDebit(id, "succeeded");
  await stripe.refunds.create({ payment_intent: id });
  const dispute = simulator.returnDebit(id);
  expect(dispute).toMatchObject({ status: "lost", balance_transactions: [{ amount: -2000 }] });
  expect(simulator.returnDebit(id).id).toBe(dispute.id);
  expect(() => simulator.closeDispute(dispute.id, "won")).toThrow("cannot be appealed");
});

test("test accounts act by themselves", async () => {
  const { simulator, payWith, statusOf } = await setUpMethods({ laterMs: 1 });
  const paid = [
    await payWith("000000000009", ACH_ORDER),
    await payWith("000222222227", ACH_ORDER),
    await payWith("AT861904300235473202"),
    await payWith("000123456789", ACH_ORDER),
    await payWith("AT591904300235473203"),
  ];
  await soon(simulator.disputes).toMatchObject([{ payment_intent: paid[4].id }]);
  expect(paid.map(({ id }) => statusOf(id))).toEqual([
    "processing",
    "requires_payment_method",
    "requires_payment_method",
    "succeeded",
    "succeeded",
  ]);
});

test("a fate that is set overrides the account's, and spares debits that have settled", async () => {
  const { simulator, payWith, statusOf } = await setUpMethods({ laterMs: 1 });
  simulator.setDebitFate("stays_processing");
  const held = await payWith("AT861904300235473202");
  simulator.setDebitFate("succeeds");
  await soon(() => statusOf(held.id)).toBe("succeeded");
  simulator.setDebitFate("is_returned");
  const { id } = await payWith("sepa_debit");
  await soon(simulator.disputes).toMatchObject([{ payment_intent: id }]);
});

test("without instant verification, a typed ACH account waits for microdeposits", async () => {
  const { simulator, payWith } = await setUpMethods();
  const order = { ...ACH_ORDER, payment_method_options: undefined };
  const { id, next_action } = await payWith("us_bank_account", order);
  expect(next_action.type).toBe("verify_with_microdeposits");
  expect(simulator.answerBank(id, "approve").status).toBe("processing");
});

test("refunds follow the method's rules", async () => {
  const { simulator, stripe, payWith } = await setUpMethods();
  const refund = ({ id }, amount?) => stripe.refunds.create({ payment_intent: id, amount });
  const ach = await payWith("us_bank_account", ACH_ORDER);
  simulator.settleDebit(ach.id, "succeeded");
  expect((await failureOf(refund(ach, 1999))).param).toBe("amount");
  expect((await refund(ach, 2000)).amount).toBe(2000);

  const [ideal, bancontact] = [await payWith("ideal"), await payWith("bancontact")];
  for (const { id } of [ideal, bancontact]) simulator.answerBank(id, "approve");
  simulator.advanceClock(181 * DAY_MS);
  expect((await failureOf(refund(ideal))).message).toContain("180 days");
  expect((await refund(bancontact, 1)).status).toBe("succeeded");
});
