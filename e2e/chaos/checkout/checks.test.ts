import { expect, test } from "vitest";
import { checkPromises } from "./checks";
import { createTestimony } from "./testimony";

const FIRST_STOCK = 3;
const PAID = { result: { data: { status: "succeeded", paymentId: "payment" } } };
const DECLINED = { error: { data: { code: "PAYMENT_REQUIRED", httpStatus: 402, final: true } } };

/** One key's payment for one limited unit, which either went through or was cancelled. */
function checkout({ isPaid }) {
  const metadata = { payment_id: "payment" };
  const ids = { paymentId: "payment", cartId: "cart", orderId: "order", intentId: "pi" };
  const orderStatus = isPaid ? "paid" : "canceled";
  const sale = { ...ids, orderStatus, total: 500, token: "token", keys: ["key"], limitedUnits: 1 };
  const charge = { id: "ch", amount: 500, metadata };
  const intent = { id: "pi", status: isPaid ? "succeeded" : "canceled", metadata };
  const books = {
    sales: [sale],
    charges: isPaid ? [charge] : [],
    intents: [intent],
    events: [],
    stockLeft: FIRST_STOCK - Number(isPaid),
  };
  const testimony = createTestimony();
  const tell = (body) =>
    testimony.overhear({
      path: "/api/trpc/checkout.pay",
      requestBody: JSON.stringify({ idempotencyKey: "key" }),
      status: body.error ? 402 : 200,
      text: JSON.stringify(body),
    });
  tell(isPaid ? PAID : DECLINED);
  const broken = () =>
    Object.entries(checkPromises(books, testimony, FIRST_STOCK))
      .filter(([, cases]) => cases.length > 0)
      .map(([check]) => check);
  return { books, sale, charge, intent, tell, broken };
}

test.each([true, false])("an honest checkout breaks no check (paid: %s)", (isPaid) => {
  expect(checkout({ isPaid }).broken()).toEqual([]);
});

test.each([
  ["Carts charged twice", true, (it) => it.books.charges.push(it.charge)],
  ["Keys charged twice", true, (it) => it.books.charges.push(it.charge)],
  ["Charges without a paid order", true, (it) => it.books.sales.pop()],
  ["Charges without a paid order", true, (it) => Object.assign(it.charge, { amount: 499 })],
  ["Paid orders without a charge", true, (it) => it.books.charges.pop()],
  ["Wrong stock sums", false, (it) => it.books.stockLeft--],
  ['False "failed"', true, (it) => it.tell(DECLINED)],
  ['False "failed"', false, (it) => Object.assign(it.intent, { status: "requires_action" })],
  ['False "paid"', false, (it) => it.tell(PAID)],
  ["Keys with differing final answers", true, (it) => it.tell({ ...PAID, extra: 1 })],
])("%s is noticed (case %#)", (check, isPaid, spoil) => {
  const spoiled = checkout({ isPaid });
  spoil(spoiled);
  expect(spoiled.broken()).toContain(check);
});
