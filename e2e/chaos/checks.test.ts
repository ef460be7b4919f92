import { expect, test } from "vitest";
import { packRecord } from "@/server/stripe/metadata";
import { createTestimony } from "./browser/testimony";
import { checkPromises } from "./checkout/checks";
import { checkMethods } from "./methods/checks";
import { checkRefunds } from "./refunds/checks";
import { checkWallets } from "./wallet/checks";

const FIRST_STOCK = 3;
const SUCCEEDED = { result: { data: { status: "succeeded" } } };
const FAILED = { error: { data: { code: "PAYMENT_REQUIRED", httpStatus: 402, final: true } } };
const RETURNED = { error: { data: { ...FAILED.error.data, reason: "refunded" } } };

/** Stripe had `made` charges, and as many refunds, when it happened. */
const failover = (made) => ({ number: 1, charges: made, refunds: made });

function createTeller(testimony, procedure, idempotencyKey, input) {
  testimony.of(idempotencyKey).input = input;
  return (body, failover) =>
    testimony.overhear({
      path: `/api/trpc/${procedure}`,
      requestBody: JSON.stringify({ idempotencyKey }),
      status: body.error ? 402 : 200,
      text: JSON.stringify(body),
      failover,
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
function pay(
  shop,
  id,
  { isPaid = true, isTopUp = false, credit = 0, cartId = id, isTold = true } = {},
) {
  const { books, wallet } = shop;
  const metadata = { payment_id: id, ...packRecord({ key: id }) };
  const sale = {
    ...{ paymentId: id, cartId: isTopUp ? null : cartId, orderId: id, intentId: `pi_${id}` },
    ...{ orderStatus: isPaid ? "paid" : "canceled", total: 500, credit, buyer: "buyer" },
    ...{ token: id, keys: [id], limitedUnits: Number(!isTopUp) },
  };
  const charge = { id: `ch_${id}`, intentId: sale.intentId, amount: 500 - credit, metadata };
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
  const input = { cartId, credit, confirmationToken: charge.amount > 0 ? id : undefined };
  const tell = createTeller(shop.customers, "checkout.pay", id, input);
  if (isTold) tell(isPaid ? SUCCEEDED : FAILED);
  return { ...shop, sale, charge, intent, tell };
}

/** One key's refund of 300 of an order, which restocks its unit. */
function refund({ asCredit = false, isMade = true, isTold = true } = {}) {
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
  if (asCredit) input.destination = "credit";
  const tell = createTeller(shop.staff, "refunds.create", "key", input);
  if (isTold) tell(isMade ? SUCCEEDED : FAILED);
  return { ...shop, row, atStripe, tell };
}

/** A forgotten charge that staff refunded, after which its cart was paid for again. */
function returnAndPayAgain() {
  const first = pay(createShop(), "first", { cartId: "cart", isTold: false });
  const { books, sale, tell } = first;
  tell(SUCCEEDED, failover(1));
  Object.assign(sale, { isForgotten: true, orderStatus: "canceled" });
  books.stockLeft += 1;
  books.refunds.push({ id: "re", payment_intent: "pi_first", amount: 500, status: "succeeded" });
  tell(RETURNED);
  pay(first, "second", { cartId: "cart" });
  books.events.push(
    { type: "refund.created", data: { object: { id: "re" } } },
    { type: "payment_intent.succeeded", data: { object: { id: "pi_second" } } },
  );
  return first;
}

/** Refused before a failover, and carried out when it was sent again after it. */
function loseRefusal(operation, testimony, key) {
  operation.tell(FAILED, failover(0));
  operation[testimony].of(key).sentAfter = 1;
  return operation;
}

/** Told of a success before a failover, which left no trace of it. */
function loseSuccess(testimony, procedure, input) {
  const shop = HONEST.paid();
  createTeller(shop[testimony], procedure, "lost", input)(SUCCEEDED, failover(1));
  return { ...shop, input };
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
  returned: returnAndPayAgain,
  "lost refusal": () =>
    loseRefusal(pay(createShop(), "order", { isTold: false }), "customers", "order"),
  "lost refusal of a refund": () => loseRefusal(refund({ isTold: false }), "staff", "key"),
  "lost credit order": () => loseSuccess("customers", "checkout.pay", { cartId: "other" }),
  "lost credit refund": () =>
    loseSuccess("staff", "refunds.create", { paymentId: "order", destination: "credit" }),
};

/** One key's payment whose intent went through these changes at Stripe, with books to match. */
function payWith(method, changes, shop = createMethodShop(), id = "order") {
  const isPaid = changes.includes("succeeded");
  const payment = pay(shop, id, { isPaid, cartId: "cart", isTold: false });
  const { books, sale, intent, charge } = payment;
  Object.assign(intent.metadata, { cart_id: "cart", order_id: id });
  Object.assign(intent, { customer: "cus" });
  Object.assign(sale, { method });
  Object.assign(charge, { currency: "eur" });
  books.methods.set(intent.id, method);
  for (const change of changes)
    books.events.push({ type: `payment_intent.${change}`, data: { object: { id: intent.id } } });
  if (isPaid) {
    books.movements.push({ orderId: id, currency: "eur", amount: 500 });
    shop.seen.statusOnDelivery.set(intent.id, "succeeded");
  }
  return payment;
}

function createMethodShop() {
  const shop = createShop();
  const customers = [{ id: "cus", metadata: { email: "buyer" } }];
  Object.assign(shop.books, { methods: new Map(), movements: [], silentDebits: [], customers });
  const seen = { headStartIntents: new Set(), statusOnDelivery: new Map() };
  const brokenByMethods = () =>
    Object.entries(checkMethods(shop.books, shop.customers, seen))
      .filter(([, cases]) => cases.length > 0)
      .map(([check]) => check);
  return { ...shop, seen, broken: () => [...shop.broken(), ...brokenByMethods()] };
}

const answer = (data) => ({ result: { data: { paymentId: "order", ...data } } });
const ACCEPTED = answer({ status: "processing" });
const NOT_CHARGED = { status: "failed", message: "You have not been charged." };
const showOnReturn = ({ customers }, data) =>
  customers.overhear({
    ...{ path: "/api/trpc/payments.afterReturn?input=", requestBody: "", status: 200 },
    text: JSON.stringify(answer(data)),
  });

const HONEST_METHODS = {
  debit() {
    const debit = payWith("sepa_debit", ["processing", "succeeded"]);
    debit.tell(ACCEPTED);
    debit.customers.noteShown("order", { status: "succeeded" }, null);
    return debit;
  },
  "failed debit, paid again"() {
    const debit = payWith("sepa_debit", ["processing", "payment_failed", "canceled"]);
    debit.tell(ACCEPTED);
    debit.customers.noteShown("order", null, { reason: "debit_failed" });
    return payWith("card", ["succeeded"], debit, "second");
  },
  "canceled at the bank"() {
    const redirect = payWith("ideal", ["requires_action", "canceled"]);
    redirect.tell(answer({ status: "requires_action", redirectUrl: "bank" }));
    redirect.customers.noteShown("order", null, { reason: "canceled_at_bank" });
    return redirect;
  },
  "refused at the bank"() {
    const redirect = payWith("ideal", ["requires_action", "payment_failed", "canceled"]);
    redirect.tell(answer({ status: "requires_action", redirectUrl: "bank" }));
    redirect.tell(answer(NOT_CHARGED));
    showOnReturn(redirect, NOT_CHARGED);
    return redirect;
  },
  "lost join to a redirect"() {
    const redirect = HONEST_METHODS["canceled at the bank"]();
    const tell = createTeller(redirect.customers, "checkout.pay", "second tab", {});
    tell(answer({ status: "requires_action", redirectUrl: "bank" }), failover(0));
    redirect.customers.noteShown("second tab", null, { kind: "canceled" });
    return { ...redirect, tell };
  },
  "unanswered head start"() {
    const debit = HONEST_METHODS.debit();
    debit.books.intents.push({ id: "pi_early", status: "requires_payment_method", metadata: {} });
    return debit;
  },
};
Object.assign(HONEST, HONEST_METHODS);

test.each(Object.keys(HONEST))("an honest operation breaks no check: %s", (name) => {
  expect(HONEST[name]().broken()).toEqual([]);
});

const DENIED = 'Told "not charged" of a redirect canceled at the bank';
const OVERLAP = "Carts with a debit and another live payment";
const BOOKS = "Books that differ from Stripe";
const PAID_AGAIN = "failed debit, paid again";
const splitAccount = ({ books, intent }) => {
  books.customers.push({ id: "cus_2", metadata: { email: "buyer" } });
  intent.customer = "cus_2";
};
const returnUnnoticed = ({ books }) =>
  books.disputes.push({ payment_intent: "pi_order", balance_transactions: [{ amount: -500 }] });
const UNRECORDED = "Refunds and disputes not recorded as at Stripe";
const joinAndDeny = (it) => {
  const tell = createTeller(it.customers, "checkout.pay", "second tab", {});
  tell({ result: { data: { status: "pending", paymentId: "order" } } }, failover(1));
  tell(FAILED);
};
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

  ["Carts charged twice", "returned", (it) => it.books.events.reverse()],
  ["Charges without a paid order", "returned", (it) => it.books.refunds[0].amount--],
  ["Charges without a paid order", "returned", (it) => delete it.sale.isForgotten],
  ['False "failed"', "returned", (it) => it.tell(FAILED)],
  ['False "failed"', "declined", (it) => it.tell(RETURNED)],
  ['False "failed"', "paid", joinAndDeny],
  ['False "failed"', "lost refusal", (it) => it.tell(FAILED, failover(1))],
  ['False "failed"', "lost refusal", (it) => it.customers.of("order").sentAfter--],
  [
    'False "paid"',
    "lost credit order",
    (it) => Object.assign(it.input, { confirmationToken: "t" }),
  ],
  ['False "refund failed"', "lost refusal of a refund", (it) => it.tell(FAILED, failover(1))],
  ['False "refund failed"', "lost refusal of a refund", (it) => it.staff.of("key").sentAfter--],
  ['False "refunded"', "lost credit refund", (it) => delete it.input.destination],

  [OVERLAP, PAID_AGAIN, (it) => it.books.events.splice(1, 0, it.books.events.pop())],
  [OVERLAP, "debit", (it) => payWith("sepa_debit", ["processing", "canceled"], it, "second")],
  [
    "Delivered before the money came",
    "debit",
    (it) => it.seen.statusOnDelivery.set("pi_order", "processing"),
  ],
  ['False "accepted"', "debit", (it) => it.books.events.shift()],
  ["Keys with differing final answers", "debit", (it) => it.tell(SUCCEEDED)],
  [DENIED, "canceled at the bank", (it) => it.tell(answer(NOT_CHARGED))],
  [
    DENIED,
    "canceled at the bank",
    (it) => it.customers.noteShown("order", null, { kind: "canceled" }),
  ],
  [DENIED, "canceled at the bank", (it) => showOnReturn(it, NOT_CHARGED)],
  [DENIED, "lost join to a redirect", (it) => it.tell(answer({ status: "pending" }))],
  [DENIED, "refused at the bank", (it) => it.books.silentDebits.push({ intentId: "pi_order" })],
  ["False answers on the return page", "debit", (it) => showOnReturn(it, { status: "failed" })],
  [
    "False answers on the return page",
    "refused at the bank",
    (it) => showOnReturn(it, { status: "succeeded" }),
  ],
  [
    "Orders with another method than Stripe's",
    "debit",
    (it) => Object.assign(it.sale, { method: "card" }),
  ],
  [
    "Orders with another method than Stripe's",
    "debit",
    (it) => Object.assign(it.sale, { method: null }),
  ],
  ["Accounts with two Stripe Customers", PAID_AGAIN, splitAccount],
  ["Intents left open", "unanswered head start", (it) => it.seen.headStartIntents.add("pi_early")],
  [
    "Intents left open",
    "refused at the bank",
    (it) => Object.assign(it.intent, { status: "requires_payment_method" }),
  ],
  [BOOKS, "debit", (it) => it.books.movements[0].amount++],
  [BOOKS, "debit", (it) => Object.assign(it.books.movements[0], { currency: "usd" })],
  [BOOKS, "debit", returnUnnoticed],
])("%s is noticed (case %#)", (check, name, spoil) => {
  const spoiled = HONEST[name]();
  spoil(spoiled);
  expect(spoiled.broken()).toContain(check);
});
