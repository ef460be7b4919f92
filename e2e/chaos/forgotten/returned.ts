import { type Books, indexStandingRefunds, paymentIdOf } from "../books";
import { indexBy, sumOf } from "../lists";

/**
 * A forgotten charge may end as a canceled order, if all of it has gone back. The shop then has no
 * rows for it, its refunds or its disputes, and this takes them out of Stripe's ledger too.
 */
export function withoutReturned(books: Books): Books {
  const standingRefundsOf = indexStandingRefunds(books);
  const disputesOf = indexBy(books.disputes, (it) => [String(it.payment_intent)]);
  const canceled = new Set(
    books.sales
      .filter((sale) => sale.isForgotten && sale.orderStatus === "canceled")
      .map((sale) => sale.paymentId),
  );
  const returned = new Set<unknown>();
  for (const charge of books.charges) {
    const { intentId, amount } = charge;
    const lostDisputes = disputesOf(intentId).filter((it) => it.status === "lost");
    const back = sumOf([...standingRefundsOf(intentId), ...lostDisputes], (it) => it.amount);
    if (canceled.has(paymentIdOf(charge) ?? "") && back >= amount) returned.add(intentId);
  }
  return {
    ...books,
    charges: books.charges.filter((it) => !returned.has(it.intentId)),
    refunds: books.refunds.filter((it) => !returned.has(it.payment_intent)),
    disputes: books.disputes.filter((it) => !returned.has(it.payment_intent)),
  };
}

type Charge = Books["charges"][number];

/** A second charge is one though the first is returned afterwards, so Stripe's events give the order. */
export function createReturnTest(books: Books) {
  const kept = new Set(withoutReturned(books).charges);
  const reversalsOf = indexBy([...books.refunds, ...books.disputes], (it) => [
    String(it.payment_intent),
  ]);
  const madeAt = new Map<string, number>();
  for (const [index, { type, data }] of books.events.entries()) {
    const isMaking = /^(payment_intent.succeeded|refund.created|charge.dispute.closed)$/.test(type);
    if (isMaking) madeAt.set((data.object as { id: string }).id, index);
  }

  return function wasReturnedBefore(charge: Charge, next: Charge): boolean {
    const earlier = reversalsOf(charge.intentId).filter(
      ({ id }) => (madeAt.get(id) ?? Infinity) < (madeAt.get(next.intentId) ?? 0),
    );
    return !kept.has(charge) && sumOf(earlier, (it) => it.amount) >= charge.amount;
  };
}
