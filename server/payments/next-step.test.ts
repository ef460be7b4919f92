import fc from "fast-check";
import { expect, test } from "vitest";
import { nextStep } from "./next-step";

const MINUTE = 60_000;
const now = new Date("2027-01-01T12:00:00Z");
const money = { amount: 1900, currency: "usd" };

const situations = fc.record({
  payment: fc.record({
    status: fc.constantFrom("pending", "pending", "pending", "processing", "succeeded", "failed"),
    intentId: fc.constantFrom(null, "pi_1", "pi_1"),
    cancelReason: fc.constantFrom(null, null, "canceled"),
    createdAt: fc
      .oneof(fc.integer({ min: 0, max: 45 }), fc.integer({ min: 0, max: 4000 }))
      .map((minutes) => new Date(now - minutes * MINUTE)),
    method: fc.constantFrom(null, "other", "card", "card", "klarna", "ideal", "us_bank_account"),
    stripeParams: fc.record({
      create: fc.constant({ allowed_payment_method_types: ["card", "klarna", "us_bank_account"] }),
      confirm: fc.constantFrom({ confirmation_token: "ctoken_1" }, { payment_method: "pm_1" }),
    }),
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

const samples = fc.sample(situations, { seed: 1, numRuns: 50_000 });

/** Checks every situation that leads to `action`, and that there are some. */
function whenever(action, check) {
  const matches = samples.filter((it) => nextStep(it.payment, it.intent, now).do === action);
  expect(matches.length).toBeGreaterThan(20);
  for (const { payment, intent } of matches) {
    expect(payment.status).toMatch(/^(pending|processing)$/);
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
    expect(intent).toMatchObject({ id: payment.intentId, lastError: undefined, ...money });
    expect(payment.status).toBe("pending");
    expect(payment.method).not.toBe("ideal");
    if (payment.stripeParams.confirm.payment_method) {
      expect([null, "other"]).not.toContain(payment.method);
    }
    expect(intent.status).toMatch(/^requires_(payment_method|confirmation)$/);
    expect(payment.cancelReason).toBeNull();
    expect(now - payment.createdAt).toBeLessThanOrEqual(15 * MINUTE);
  });
});

test("a challenge is offered for its method's window, and not after a cancel", () => {
  const minutes = { ideal: 60, klarna: 48 * 60 };
  whenever("challenge", (payment) => {
    expect(payment.cancelReason).toBeNull();
    expect(now - payment.createdAt).toBeLessThanOrEqual((minutes[payment.method] ?? 30) * MINUTE);
  });
});

test("only a debit for the order's amount is accepted while it is processing", () => {
  whenever("accept", (payment, intent) => {
    expect(payment).toMatchObject({ status: "pending", method: "us_bank_account" });
    expect(intent).toMatchObject({ id: payment.intentId, status: "processing", ...money });
  });
});
