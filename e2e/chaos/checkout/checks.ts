import { type Books, indexByPayment, isPaidByCreditAlone, paymentIdOf, type Sale } from "../books";
import type { Testimony } from "../browser/testimony";
import { createReturnTest, withoutReturned } from "../forgotten/returned";
import { indexBy, sumOf } from "../lists";
import type { Violations } from "../workload";
import { checkAnswers } from "./answers";

/** Holds the shop's rows, and what customers were told, against Stripe's ledger. Top-ups too. */
export function checkPromises(books: Books, testimony: Testimony, firstStock: number): Violations {
  return {
    "Carts charged twice": listChargedTwice(books),
    ...checkLedger(withoutReturned(books), firstStock),
    ...checkAnswers(books, testimony),
  };
}

function checkLedger(books: Books, firstStock: number): Violations {
  const { sales, charges, refundRows, stockLeft } = books;
  const salesOf = indexBy(sales, (sale) => [sale.paymentId]);
  const chargesOf = indexByPayment(charges);
  const chargesFor = (sale: Sale) => chargesOf(sale.paymentId);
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

/** By Stripe's metadata as well as the rows. A cart may be paid for again once a charge is returned. */
function listChargedTwice(books: Books): string[] {
  const salesOf = indexBy(books.sales, (sale) => [sale.paymentId]);
  const cartsOf = (charge: Books["charges"][number]) => [
    ...new Set([charge.metadata.cart_id, salesOf(paymentIdOf(charge))[0]?.cartId]),
  ];
  const chargesIn = indexBy(books.charges, cartsOf);
  const wasReturnedBefore = createReturnTest(books);
  return [...new Set(books.charges.flatMap(cartsOf))]
    .filter((cartId) =>
      chargesIn(cartId).some((charge, index, all) => {
        const next = all[index + 1];
        return next && !wasReturnedBefore(charge, next);
      }),
    )
    .map((cartId) => `Cart ${cartId}`);
}
