import { type Books, indexByPayment, indexStandingRefunds, type RefundRow } from "../books";
import { describeAnswers, hasDifferingAnswers, type Testimony } from "../browser/testimony";
import { withoutReturned } from "../forgotten/returned";
import { indexBy, sumOf } from "../lists";
import type { Counts } from "../tally";
import type { Violations } from "../workload";

/** Holds the shop's refunds, and what staff were told, against Stripe's ledger. */
export function checkRefunds(books: Books, testimony: Testimony): Violations {
  return { ...checkLedger(books), ...checkAnswers(books, testimony) };
}

/** What Stripe has and the shop does not have exactly once, with the same status and amount. */
export function listUnrecorded(books: Books): string[] {
  const { refunds, refundRows, disputes, disputeRows } = withoutReturned(books);
  const rowsOf = indexBy(refundRows, (row) => [row.stripeRefundId]);
  const disputeRowsOf = indexBy(disputeRows, (row) => [row.id]);
  return [
    ...refunds.filter(({ id, status, amount }) => {
      const [row, another] = rowsOf(id);
      return another || row?.status !== status || row.cardAmount !== amount;
    }),
    ...disputes.filter(({ id, status }) => disputeRowsOf(id)[0]?.status !== status),
  ].map(({ id, status }) => `${id} is ${status} at Stripe`);
}

/** By the metadata as well as the row, so that one wrong row cannot hide a refund. */
function readLedger({ refunds, events }: Books) {
  const under = indexBy(refunds, (refund) => [refund.id, refund.metadata?.refund_id]);
  const everSucceeded = new Set(
    events
      .map((event) => event.data.object as { id: string; status?: string })
      .filter((object) => object.status === "succeeded")
      .map((object) => object.id),
  );
  const atStripe = (row: RefundRow) => [
    ...new Set([...under(row.id), ...under(row.stripeRefundId)]),
  ];
  return {
    under,
    atStripe,
    everSucceeded,
    /** True also of a refund that has failed since. */
    didSucceed: (row: RefundRow) =>
      row.cardAmount === 0
        ? row.hasSucceeded
        : atStripe(row).some(({ id }) => everSucceeded.has(id)),
  };
}

function checkLedger(books: Books): Violations {
  const { atStripe, didSucceed } = readLedger(books);
  const standingRefundsOf = indexStandingRefunds(books);
  const rowsOf = indexBy(books.refundRows, (row) => [row.paymentId]);
  const describe = (isBroken: (row: RefundRow) => boolean) =>
    books.refundRows.filter(isBroken).map((row) => `Refund ${row.id}, ${row.status}`);

  return {
    "Refunds made twice": describe((row) => atStripe(row).length > 1),
    "Refunds and disputes not recorded as at Stripe": listUnrecorded(books),
    "Refunds recorded but not made": describe(
      (row) => (row.hasSucceeded || row.status === "succeeded") && !didSucceed(row),
    ),
    "More refunded than paid": books.sales
      .filter(({ paymentId, intentId, total }) => {
        const toCard = sumOf(standingRefundsOf(intentId), (it) =>
          it.metadata?.refund_id ? it.amount : 0,
        );
        const asCredit = sumOf(rowsOf(paymentId), (it) => (it.hasSucceeded ? it.creditAmount : 0));
        return toCard + asCredit > total;
      })
      .map((sale) => `Order ${sale.orderId}`),
  };
}

/** What the checks excuse, because it never reached Stripe and a failover lost it. */
export function countExcused(books: Books, testimony: Testimony): Counts {
  const { keys } = judgeKeys(books, testimony);
  return {
    "lost: refusals, whose request came again and refunded": sumOf(
      keys,
      (it) => +it.lostItsRefusal,
    ),
    "lost: refunds as credit": sumOf(keys, (it) => +it.lostItsCredit),
  };
}

function judgeKeys(books: Books, testimony: Testimony) {
  const { under, atStripe, everSucceeded } = readLedger(books);
  const chargesOf = indexByPayment(books.charges);
  const rowsUnder = indexBy(books.refundRows, (row) => [row.id, ...row.keys]);
  const stands = (row: RefundRow) =>
    row.status !== "failed" || atStripe(row).some((refund) => refund.status !== "failed");

  const keys = [...testimony.keys].map(([key, history]) => {
    const { losable, input, sentAfter } = history;
    const ids = [...new Set([...history.refundIds, ...losable.flatMap((it) => it.refundId ?? [])])];
    const rows = [...new Set([key, ...ids].flatMap(rowsUnder))];
    const made = [...new Set([...ids.flatMap(under), ...rows.flatMap(atStripe)])];

    const lostRefusals = rows.some(stands) ? losable.filter((it) => it.verdict === "failed") : [];
    // A lost refusal must have been true when it was given, and only a new request may undo it.
    const isExcused = lostRefusals.every(
      ({ failover }) =>
        sentAfter >= failover.number &&
        made.every((refund) => books.refunds.indexOf(refund) >= failover.refunds),
    );
    const isLostSuccess =
      losable.some((it) => it.verdict === "succeeded") &&
      !made.some(({ id }) => everSucceeded.has(id)) &&
      !rows.some((row) => row.cardAmount === 0 && row.hasSucceeded);
    const isAllCredit = input?.destination === "credit" || chargesOf(input?.paymentId).length === 0;
    return {
      ...{ ...history, rows, made },
      lostItsRefusal: lostRefusals.length > 0 && isExcused,
      lostItsCredit: isLostSuccess && isAllCredit,
      hasFalseLosableRefusal: !isExcused,
      hasFalseLosableSuccess: isLostSuccess && !isAllCredit,
      description: `Key ${key} was told: ${describeAnswers(history)}`,
    };
  });
  return { keys, stands };
}

function checkAnswers(books: Books, testimony: Testimony): Violations {
  const { didSucceed } = readLedger(books);
  const { keys, stands } = judgeKeys(books, testimony);
  const soldWithoutStock = new Set(
    books.sales.filter((it) => it.isForgotten && !it.limitedUnits).map((it) => it.paymentId),
  );
  type Key = (typeof keys)[number];
  const describe = (isBroken: (key: Key) => boolean) =>
    keys.filter(isBroken).map((key) => key.description);
  const isAsAsked = ({ input }: Key, row: RefundRow) =>
    row.paymentId === input?.paymentId &&
    row.cardAmount + row.creditAmount === input.amount &&
    (input.destination !== "credit" || row.cardAmount === 0) &&
    (row.unitsToRestock === (input.restock?.[0]?.quantity ?? 0) ||
      soldWithoutStock.has(row.paymentId));
  const hasBounced = (row: RefundRow) => didSucceed(row) && !stands(row);

  return {
    "Keys refunded twice": describe((key) => key.rows.length > 1 || key.made.length > 1),
    "Refunds other than as asked": describe((key) => key.rows.some((row) => !isAsAsked(key, row))),
    'False "refund failed"': describe(
      (key) => (key.verdicts.has("failed") && key.rows.some(stands)) || key.hasFalseLosableRefusal,
    ),
    'False "refunded"': describe(
      (key) =>
        (key.verdicts.has("succeeded") &&
          !key.rows.some((row) => row.hasSucceeded && didSucceed(row))) ||
        key.hasFalseLosableSuccess,
    ),
    // `abandon` gives the present state, so a refund that bounced was truly told both ways.
    "Refund keys with differing final answers": describe((key) =>
      key.rows.some(hasBounced) ? key.finalReplies.size > 1 : hasDifferingAnswers(key),
    ),
  };
}
