import { type Books, indexByPayment, isPaidByCreditAlone, paymentIdOf, type Sale } from "../books";
import { describeAnswers, hasDifferingAnswers, type Testimony } from "../browser/testimony";
import { indexBy, sumOf } from "../lists";
import type { Violations } from "../workload";

/** Holds the shop's rows, and what customers were told, against Stripe's ledger. Top-ups too. */
export function checkPromises(books: Books, testimony: Testimony, firstStock: number): Violations {
  return { ...checkLedger(books, firstStock), ...checkAnswers(books, testimony) };
}

function checkLedger(books: Books, firstStock: number): Violations {
  const { sales, charges, refundRows, stockLeft } = books;
  const salesOf = indexBy(sales, (sale) => [sale.paymentId]);
  const chargesOf = indexByPayment(charges);
  const chargesFor = (sale: Sale) => chargesOf(sale.paymentId);
  const salesIn = indexBy(sales, (sale) => [sale.cartId]);
  const isPaidWith = (sale: Sale, { amount }: { amount: number }) =>
    sale.orderStatus === "paid" && sale.total - sale.credit === amount;
  const isPaidFor = (sale: Sale) => chargesFor(sale).length > 0 || isPaidByCreditAlone(sale);
  const refundsOf = indexBy(refundRows, (row) => [row.paymentId]);
  const unitsBack = (sale: Sale) =>
    sumOf(refundsOf(sale.paymentId), (row) =>
      // A refund that Stripe accepted restocks when it ends, even in failure.
      row.hasSucceeded || (row.status === "failed" && row.stripeRefundId) ? row.unitsToRestock : 0,
    );
  const unitsGone = sumOf(
    sales.filter((sale) => isPaidFor(sale) || sale.orderStatus === "pending"),
    (sale) => Math.max(sale.limitedUnits - unitsBack(sale), 0),
  );

  return {
    "Carts charged twice": [...new Set(sales.map((sale) => sale.cartId))]
      .filter((cartId) => salesIn(cartId).flatMap(chargesFor).length > 1)
      .map((cartId) => `Cart ${cartId}`),
    "Charges without a paid order": charges
      .filter((charge) => !salesOf(paymentIdOf(charge)).some((sale) => isPaidWith(sale, charge)))
      .map((charge) => `Charge ${charge.id} of payment ${paymentIdOf(charge)}`),
    "Paid orders without a charge": sales
      .filter((sale) => sale.orderStatus === "paid" && !isPaidFor(sale))
      .map((sale) => `Order ${sale.orderId}`),
    "Wrong stock sums":
      stockLeft + unitsGone === firstStock
        ? []
        : [`${stockLeft} left and ${unitsGone} sold or held, out of ${firstStock}`],
  };
}

function checkAnswers(
  { sales, charges, intents, events }: Books,
  testimony: Testimony,
): Violations {
  const chargesOf = indexByPayment(charges);
  const intentsOf = indexByPayment(intents);
  const salesUnder = indexBy(sales, (sale) => [...sale.keys, sale.token, sale.orderId]);
  const paidByCredit = new Set(sales.filter(isPaidByCreditAlone).map((sale) => sale.paymentId));
  const timesPaid = (id: string) => chargesOf(id).length + Number(paidByCredit.has(id));
  const couldCharge = createChargeTest({ sales, events });

  const keys = [...testimony.keys].map(([key, history]) => {
    // Three ways to a key's payments, so that one wrong row cannot hide a charge.
    const rows = [...salesUnder(key), ...salesUnder(history.input?.confirmationToken)];
    const ids = [...new Set([...history.paymentIds, ...rows.map((sale) => sale.paymentId)])];
    return {
      ...history,
      chargeCount: sumOf(ids, timesPaid),
      couldCharge: ids.flatMap(intentsOf).some(couldCharge),
      description: `Key ${key}, of payments [${ids.join(", ")}], was told: ${describeAnswers(history)}`,
    };
  });
  const describe = (isBroken: (key: (typeof keys)[number]) => boolean) =>
    keys.filter(isBroken).map((key) => key.description);

  return {
    "Keys charged twice": describe((key) => key.chargeCount > 1),
    'False "failed"': describe(
      (key) => key.verdicts.has("failed") && (key.couldCharge || key.chargeCount > 0),
    ),
    'False "paid"': [
      ...describe((key) => key.verdicts.has("succeeded") && key.chargeCount === 0),
      ...[...testimony.ordersShownAsPaid]
        .filter((id) => !salesUnder(id).some((sale) => timesPaid(sale.paymentId) > 0))
        .map((id) => `Order ${id}`),
    ],
    "Keys with differing final answers": describe(hasDifferingAnswers),
  };
}

/**
 * Only a cancel makes an intent safe. The exception is one whose creation went unanswered: if it
 * is in no row and nothing has happened to it, nobody has its id or its secret.
 */
function createChargeTest({ sales, events }: Pick<Books, "sales" | "events">) {
  const inUse = new Set([
    ...sales.map((sale) => sale.intentId),
    ...events
      .filter((event) => event.type !== "payment_intent.created")
      .map((event) => (event.data.object as { id: string }).id),
  ]);
  return ({ id, status }: Books["intents"][number]) => status !== "canceled" && inUse.has(id);
}
