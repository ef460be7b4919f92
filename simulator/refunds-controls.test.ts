import { expect, test } from "vitest";
import { failureOf, setUpPaid } from "./test-setup";

const NEVER = { laterMs: null };
const typesAfterPayment = (simulator) =>
  simulator
    .events()
    .slice(2)
    .map(({ type }) => type);

test("a Dashboard refund has no metadata, and obeys the API's limits", async () => {
  const { simulator, intent } = await setUpPaid();
  expect(() => simulator.refundInDashboard(intent.id, -1)).toThrow("Invalid amount");
  expect(() => simulator.refundInDashboard(intent.id, 2001)).toThrow("greater than");
  const made = [
    simulator.refundInDashboard(intent.id, 300),
    simulator.refundInDashboard(intent.id),
  ];
  expect(simulator.refunds()).toEqual(made);
  expect(made.map(({ amount, metadata }) => [amount, metadata])).toEqual([
    [300, {}],
    [1700, {}],
  ]);
});

test("a refund holds its amount until it fails, which is final", async () => {
  const { simulator, refund } = await setUpPaid("pm_card_pendingRefund", NEVER);
  const { id } = await refund();
  expect((await failureOf(refund())).code).toBe("charge_already_refunded");
  expect(simulator.settleRefund(id, "succeeded")).not.toHaveProperty("pending_reason");
  expect(simulator.settleRefund(id, "failed")).toHaveProperty("failure_reason");
  simulator.settleRefund(id, "failed");
  expect(() => simulator.settleRefund(id, "succeeded")).toThrow("already failed");
  expect(typesAfterPayment(simulator)).toEqual([
    "refund.created",
    "charge.refunded",
    "refund.updated",
    "refund.updated",
    "refund.failed",
  ]);
  expect((await refund()).amount).toBe(2000);
});

test("a card's later step gives way to a control that came first", async () => {
  const { simulator, intent } = await setUpPaid("pm_card_pendingRefund", { laterMs: 0 });
  simulator.settleRefund(simulator.refundInDashboard(intent.id).id, "failed");
  simulator.refundInDashboard(intent.id);
  await expect
    .poll(() => simulator.refunds().map(({ status }) => status))
    .toEqual(["failed", "succeeded"]);
});

test("a lost dispute blocks refunds until it is won, which is final", async () => {
  const { simulator, intent, refund } = await setUpPaid();
  const { id } = simulator.openDispute(intent.id);
  simulator.closeDispute(id, "lost");
  expect(typesAfterPayment(simulator)).toEqual([
    "charge.dispute.created",
    "charge.dispute.funds_withdrawn",
    "charge.dispute.updated",
    "charge.dispute.closed",
  ]);
  expect((await failureOf(refund())).code).toBe("charge_disputed");
  simulator.closeDispute(id, "won");
  expect(() => simulator.closeDispute(id, "lost")).toThrow("already been won");
  expect(simulator.disputes()).toMatchObject([{ id, status: "won" }]);
  expect((await refund()).status).toBe("succeeded");
});

test.each([
  ["stored_500", 0],
  ["stored_500_after_work", 1],
  ["stored_500_late_work", 1],
])("%s on a refund is replayed, with %i refunds", async (effect, refunds) => {
  const { simulator, refund } = await setUpPaid();
  simulator.addFault({ on: "create_refund", effect, lateByMs: 10 });
  expect((await failureOf(refund({ amount: 500 }, "key"))).statusCode).toBe(500);
  expect((await failureOf(refund({ amount: 500 }, "key"))).statusCode).toBe(500);
  await expect.poll(() => simulator.refunds()).toHaveLength(refunds);
});

test("a held refund keeps its key busy", async () => {
  const { simulator, refund } = await setUpPaid();
  const hold = simulator.hold({ on: "create_refund", at: "during" });
  const first = refund({}, "key");
  await hold.reached;
  expect((await failureOf(refund({}, "key"))).statusCode).toBe(409);
  hold.release();
  expect([await first]).toEqual(simulator.refunds());
});
