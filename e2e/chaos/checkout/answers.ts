import { unpackRecord } from "@/server/stripe/metadata";
import { type Books, indexByPayment, isPaidByCreditAlone, paymentIdOf } from "../books";
import {
  describeAnswers,
  hasDifferingAnswers,
  type KeyHistory,
  type LosableAnswer,
  type Testimony,
} from "../browser/testimony";
import { withoutReturned } from "../forgotten/returned";
import { indexBy, sumOf } from "../lists";
import type { Counts } from "../tally";
import type { Violations } from "../workload";

/** Holds what customers were told against Stripe's ledger. */
export function checkAnswers(books: Books, testimony: Testimony): Violations {
  const ledger = readLedger(books, testimony);
  const keys = judgeKeys(ledger, testimony);
  const describe = (isBroken: (key: (typeof keys)[number]) => boolean) =>
    keys.filter(isBroken).map((key) => key.description);
  const knownAtStripe = new Set(books.intents.map((intent) => intent.metadata.order_id));
  const wasLostCreditOrder = (id: string) =>
    testimony.losableOrders.has(id) && !knownAtStripe.has(id);

  return {
    "Keys charged twice": describe((key) => key.isChargedTwice),
    'False "failed"': describe((key) => key.isFalselyRefused),
    'False "paid"': [
      ...describe((key) => key.isFalselyPaid),
      ...[...testimony.ordersShownAsPaid]
        .filter((id) => !ledger.salesUnder(id).some((sale) => ledger.timesPaid(sale.paymentId) > 0))
        .filter((id) => !wasLostCreditOrder(id))
        .map((id) => `Order ${id}`),
    ],
    "Keys with differing final answers": describe((key) => hasDifferingAnswers(key.history)),
  };
}

/** What the checks excuse, because it never reached Stripe and a failover lost it. */
export function countExcused(books: Books, testimony: Testimony): Counts {
  const keys = judgeKeys(readLedger(books, testimony), testimony);
  return {
    "lost: refusals, whose request came again and paid": sumOf(keys, (it) => +it.lostItsRefusal),
    "lost: keys that paid with credit alone": sumOf(keys, (it) => +it.lostItsCreditOrder),
  };
}

function readLedger(books: Books, testimony: Testimony) {
  const { sales } = books;
  const kept = new Set(withoutReturned(books).charges);
  const charges = books.charges.map((charge, index) => ({
    ...{ ...charge, index, isReturned: !kept.has(charge) },
    key: (unpackRecord(charge.metadata) as { key?: string } | undefined)?.key,
  }));
  const chargesOf = indexByPayment(charges);
  const paidByCredit = new Set(sales.filter(isPaidByCreditAlone).map((sale) => sale.paymentId));
  const inputs = [...testimony.keys.values()].flatMap((it) => it.input ?? []);
  return {
    chargesOf,
    chargesUnder: indexBy(charges, (charge) => [charge.key]),
    salesUnder: indexBy(sales, (sale) => [...sale.keys, sale.token, sale.orderId]),
    timesPaid: (id: string) => chargesOf(id).length + Number(paidByCredit.has(id)),
    couldCharge: createChargeTest(books),
    cartsOfferedCreditAlone: new Set(
      inputs.filter((it) => !it.confirmationToken && !it.savedMethodId).map((it) => it.cartId),
    ),
  };
}

function judgeKeys(ledger: ReturnType<typeof readLedger>, testimony: Testimony) {
  const { chargesOf, chargesUnder, salesUnder, timesPaid, couldCharge } = ledger;

  function judge(key: string, history: KeyHistory) {
    const { verdicts, losable, input } = history;
    // Four ways to a key's payments, so that one wrong or lost row cannot hide a charge.
    const rows = [...salesUnder(key), ...salesUnder(input?.confirmationToken)];
    const own = chargesUnder(key).flatMap((charge) => paymentIdOf(charge) ?? []);
    const ids = [...new Set([...history.paymentIds, ...rows.map((it) => it.paymentId), ...own])];
    const allIds = [...new Set([...ids, ...losable.flatMap((it) => it.paymentId ?? [])])];
    const returns = allIds.flatMap(chargesOf).filter((charge) => charge.isReturned);
    const isPaid = sumOf(allIds, timesPaid) > 0;

    // A key that joined a payment in a lost commit answers for what that had charged by then.
    const hadJoinedACharge = losable.some(({ paymentId, failover }) =>
      chargesOf(paymentId).some((it) => it.index < failover.charges && !it.isReturned),
    );
    const mayHavePaid = sumOf(ids, timesPaid) > 0 || ids.some(couldCharge) || hadJoinedACharge;

    const lostRefusals = losable.filter((it) => it.verdict === "failed");
    const deniedBy = ({ paymentId }: LosableAnswer) => [
      ...chargesUnder(key),
      ...chargesOf(paymentId),
    ];
    // A lost refusal must have been true when it was given, and only a new request may undo it.
    const isExcused = (refusal: LosableAnswer) =>
      deniedBy(refusal).every(
        (charge) =>
          charge.index >= refusal.failover.charges &&
          (testimony.keys.get(charge.key ?? "")?.sentAfter ?? 0) >= refusal.failover.number,
      );

    const isLostSale = !isPaid && losable.some((it) => it.verdict === "succeeded");
    const lostItsCreditOrder = isLostSale && ledger.cartsOfferedCreditAlone.has(input?.cartId);
    return {
      history,
      lostItsCreditOrder,
      lostItsRefusal: lostRefusals.some((it) => deniedBy(it).length > 0 && isExcused(it)),
      isChargedTwice: sumOf(ids, timesPaid) > 1,
      isFalselyRefused:
        (verdicts.has("failed") && mayHavePaid) ||
        (verdicts.has("returned") && returns.length === 0) ||
        !lostRefusals.every(isExcused),
      isFalselyPaid: (verdicts.has("succeeded") && !isPaid) || (isLostSale && !lostItsCreditOrder),
      description: `Key ${key}, of payments [${allIds.join(", ")}], was told: ${describeAnswers(history)}`,
    };
  }

  return [...testimony.keys].map(([key, history]) => judge(key, history));
}

/**
 * Only a cancel makes an intent safe. The exception is one whose creation went unanswered: if it
 * is in no row and nothing has happened to it, nobody has its id or its secret.
 */
function createChargeTest({ sales, events, intents }: Books) {
  const intentsOf = indexByPayment(intents);
  const inUse = new Set([
    ...sales.map((sale) => sale.intentId),
    ...events
      .filter((event) => event.type !== "payment_intent.created")
      .map((event) => (event.data.object as { id: string }).id),
  ]);
  return (paymentId: string) =>
    intentsOf(paymentId).some(({ id, status }) => status !== "canceled" && inUse.has(id));
}
