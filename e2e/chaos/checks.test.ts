import { expect, test } from "vitest";
import { createTestimony } from "./browser/testimony";
import { checkPromises } from "./checkout/checks";
import { checkRefunds } from "./refunds/checks";
import { checkWallets } from "./wallet/checks";

const FIRST_STOCK = 3;
const SUCCEEDED = { result: { data: { status: "succeeded" } } };
const FAILED = { error: { data: { code: "PAYMENT_REQUIRED", httpStatus: 402, final: true } } };

function createTeller(testimony, procedure, idempotencyKey, input) {
  testimony.of(idempotencyKey).input = input;
  return (body) =>
    testimony.overhear({
      path: `/api/trpc/${procedure}`,
      requestBody: JSON.stringify({ idempotencyKey }),
      status: body.error ? 402 : 200,
      text: JSON.stringify(body),
    });
}

/** An honest shop, to which each of the functions below adds one honest operation. */
function createShop() {
  const books = {
    ...{ sales: [], refundRows: [], disputeRows: [], stockLeft: FIRST_STOCK },
    ...{ charges: [], intents: [], refunds: [], disputes: [], events: [] },
  };
  const wallet = { email: "buyer", balance: 0, entries: [] };
  const [customers, staff] = [createTestimony(), createTestimony()];
  const broken = () =>
    Object.entries({
      ...checkPromises(books, customers, FIRST_STOCK),
      ...checkWallets(books, customers, [wallet]),
      ...checkRefunds(books, staff),
    })
      .filter(([, cases]) => cases.length > 0)
      .map(([check]) => check);
  return { books, wallet, customers, staff, broken };
}

/** One key's payment of 500, for one limited unit or for credit. */
function pay(shop, id, { isPaid = true, isTopUp = false, credit = 0 } = {}) {
  const { books, wallet } = shop;
  const metadata = { payment_id: id };
  const sale = {
    ...{ paymentId: id, cartId: isTopUp ? null : id, orderId: id, intentId: `pi_${id}` },
    ...{ orderStatus: isPaid ? "paid" : "canceled", total: 500, credit, buyer: "buyer" },
    ...{ token: id, keys: [id], limitedUnits: Number(!isTopUp) },
  };
  const charge = { id: `ch_${id}`, amount: 500 - credit, metadata };
  const intent = { id: sale.intentId, status: isPaid ? "succeeded" : "canceled", metadata };
  books.sales.push(sale);
  if (charge.amount > 0) books.intents.push(intent);
  if (isPaid) {
    if (charge.amount > 0) books.charges.push(charge);
    books.stockLeft -= sale.limitedUnits;
    const amount = isTopUp ? 500 : -credit;
    wallet.entries.push({ kind: isTopUp ? "top_up" : "spend", sourceId: id, amount });
    wallet.balance += amount;
  }
  const tell = createTeller(shop.customers, "checkout.pay", id, { credit });
  tell(isPaid ? SUCCEEDED : FAILED);
  return { ...shop, sale, charge, intent, tell };
}

/** One key's refund of 300 of an order, which restocks its unit. */
function refund({ asCredit = false, isMade = true } = {}) {
  const shop = pay(createShop(), "order");
  const { books } = shop;
  const [cardAmount, creditAmount] = asCredit ? [0, 300] : [300, 0];
  const row = {
    ...{ id: "refund", paymentId: "order", status: isMade ? "succeeded" : "failed" },
    ...{ cardAmount, creditAmount, hasSucceeded: isMade, keys: ["key"], unitsToRestock: 1 },
  };
  const atStripe = {
    ...{ id: "re", payment_intent: "pi_order", amount: 300, status: "succeeded" },
    metadata: { refund_id: "refund" },
  };
  books.refundRows.push(row);
  if (isMade) {
    books.stockLeft += 1;
    shop.wallet.balance += creditAmount;
  }
  if (isMade && !asCredit) {
    row.stripeRefundId = "re";
    books.refunds.push(atStripe);
    books.events.push({ data: { object: { ...atStripe } } });
  }
  const input = { paymentId: "order", amount: 300, restock: [{ quantity: 1 }] };
  const tell = createTeller(shop.staff, "refunds.create", "key", input);
  tell(isMade ? SUCCEEDED : FAILED);
  return { ...shop, row, atStripe, tell };
}

const HONEST = {
  paid: () => pay(createShop(), "order"),
  declined: () => pay(createShop(), "order", { isPaid: false }),
  "top-up": () => pay(createShop(), "top-up", { isTopUp: true }),
  split: () => pay(HONEST["top-up"](), "order", { credit: 200 }),
  "all credit": () => pay(HONEST["top-up"](), "order", { credit: 500 }),
  refunded: () => refund(),
  "refunded as credit": () => refund({ asCredit: true }),
  "not refunded": () => refund({ isMade: false }),
};

test.each(Object.keys(HONEST))("an honest operation breaks no check: %s", (name) => {
  expect(HONEST[name]().broken()).toEqual([]);
});

const UNRECORDED = "Refunds and disputes not recorded as at Stripe";
const refundAgain = (it) => it.books.refunds.push({ ...it.atStripe, id: "re_2" });

test.each([
  ["Carts charged twice", "paid", (it) => it.books.charges.push(it.charge)],
  ["Keys charged twice", "paid", (it) => it.books.charges.push(it.charge)],
  ["Charges without a paid order", "paid", (it) => it.books.sales.pop()],
  ["Charges without a paid order", "split", (it) => Object.assign(it.charge, { amount: 500 })],
  ["Paid orders without a charge", "split", (it) => it.books.charges.pop()],
  ["Wrong stock sums", "declined", (it) => it.books.stockLeft--],
  ["Wrong stock sums", "refunded", (it) => it.books.stockLeft++],
  ['False "failed"', "paid", (it) => it.tell(FAILED)],
  ['False "failed"', "all credit", (it) => it.tell(FAILED)],
  ['False "failed"', "declined", (it) => Object.assign(it.intent, { status: "requires_action" })],
  ['False "paid"', "declined", (it) => it.tell(SUCCEEDED)],
  ["Keys with differing final answers", "paid", (it) => it.tell({ ...SUCCEEDED, extra: 1 })],

  ["Wrong balances", "split", (it) => it.wallet.balance++],
  ["Wrong balances", "refunded as credit", (it) => Object.assign(it.wallet, { balance: 600 })],
  ["Wallets that went below zero", "all credit", (it) => it.wallet.entries.reverse()],
  ["Top-ups not credited once", "top-up", (it) => it.wallet.entries.push(...it.wallet.entries)],
  ["Top-ups not credited once", "top-up", (it) => it.wallet.entries.pop()],
  ["Credit taken other than as asked", "split", (it) => it.sale.credit++],

  ["Refunds made twice", "refunded", refundAgain],
  ["More refunded than paid", "refunded", refundAgain],
  ["More refunded than paid", "refunded", (it) => Object.assign(it.row, { creditAmount: 300 })],
  ["Keys refunded twice", "refunded", (it) => it.books.refundRows.push({ ...it.row, id: "2" })],
  [UNRECORDED, "refunded", (it) => it.books.refundRows.pop()],
  [UNRECORDED, "refunded", (it) => it.books.refundRows.push(it.row)],
  [UNRECORDED, "refunded", (it) => Object.assign(it.atStripe, { status: "failed" })],
  [UNRECORDED, "paid", (it) => it.books.disputes.push({ id: "du", status: "lost" })],
  ["Refunds recorded but not made", "refunded", (it) => it.books.refunds.pop()],
  ["Refunds other than as asked", "refunded", (it) => it.row.cardAmount++],
  ['False "refund failed"', "not refunded", refundAgain],
  ['False "refund failed"', "refunded as credit", (it) => it.tell(FAILED)],
  ['False "refunded"', "not refunded", (it) => it.tell(SUCCEEDED)],
  ["Refund keys with differing final answers", "refunded", (it) => it.tell(FAILED)],
])("%s is noticed (case %#)", (check, name, spoil) => {
  const spoiled = HONEST[name]();
  spoil(spoiled);
  expect(spoiled.broken()).toContain(check);
});
