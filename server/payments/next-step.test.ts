import fc from "fast-check";
import { expect, test } from "vitest";
import { nextStep } from "./next-step";

const MINUTE = 60_000;
const now = new Date("2027-01-01T12:00:00Z");
const money = { amount: 1900, currency: "usd" };

const situations = fc.record({
  payment: fc.record({
    status: fc.constantFrom("pending", "pending", "pending", "succeeded", "failed"),
    intentId: fc.constantFrom(null, "pi_1", "pi_1"),
    cancelReason: fc.constantFrom(null, null, "canceled"),
    createdAt: fc.integer({ min: 0, max: 45 }).map((minutes) => new Date(now - minutes * MINUTE)),
    amount: fc.constant(money.amount),
    currency: fc.constant(money.currency),
  }),
  intent: fc.option(
    fc.record({
      id: fc.constantFrom("pi_1", "pi_1", "pi_1", "pi_2"),
      status: fc.constantFrom(
        ...["requires_payment_method", "requires_confirmation", "requires_action"],
        ...["processing", "succeeded", "canceled", "a_status_added_later"],
      ),
      amount: fc.constantFrom(1900, 1900, 1800),
      currency: fc.constantFrom("usd", "usd", "eur"),
      metadata: fc.constant({}),
      lastError: fc.constantFrom(undefined, { type: "card_error", code: "card_declined" }),
    }),
    { nil: undefined },
  ),
});

/** Checks every situation that leads to `action`, and that there are some. */
function whenever(action, check) {
  const samples = fc.sample(situations, { seed: 1, numRuns: 10_000 });
  const matches = samples.filter((it) => nextStep(it.payment, it.intent, now).do === action);
  expect(matches.length).toBeGreaterThan(20);
  for (const { payment, intent } of matches) {
    expect(payment.status).toBe("pending");
    check(payment, intent);
  }
}

test("a payment succeeds only when its own intent has, for its own amount", () => {
  whenever("succeed", (payment, intent) => {
    expect(intent).toMatchObject({ id: payment.intentId, status: "succeeded", ...money });
  });
});

test("a payment fails only when it has no intent, or its own is canceled", () => {
  whenever("fail", ({ intentId, cancelReason }, intent) => {
    if (intentId) expect(intent).toMatchObject({ id: intentId, status: "canceled" });
    else expect(cancelReason).not.toBeNull();
  });
});

test("only the row's own untried intent is confirmed, and only for 15 minutes", () => {
  whenever("confirm", (payment, intent) => {
    expect(intent).toMatchObject({ id: payment.intentId, lastError: undefined });
    expect(intent.status).toMatch(/^requires_(payment_method|confirmation)$/);
    expect(payment.cancelReason).toBeNull();
    expect(now - payment.createdAt).toBeLessThanOrEqual(15 * MINUTE);
  });
});

test("a challenge is offered for 30 minutes, and not after a cancel", () => {
  whenever("challenge", (payment) => {
    expect(payment.cancelReason).toBeNull();
    expect(now - payment.createdAt).toBeLessThanOrEqual(30 * MINUTE);
  });
});
