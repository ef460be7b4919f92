import type { Violations } from "../workload";
import type { Books, Sale } from "./books";
import type { Testimony } from "./testimony";

/** Holds the shop's rows, and what customers were told, against Stripe's ledger. */
export function checkPromises(books: Books, testimony: Testimony, firstStock: number): Violations {
  return { ...checkLedger(books, firstStock), ...checkAnswers(books, testimony) };
}

function checkLedger({ sales, charges, stockLeft }: Books, firstStock: number): Violations {
  const salesOf = indexBy(sales, (sale) => [sale.paymentId]);
  const chargesOf = indexByPayment(charges);
  const chargesFor = (sale: Sale) => chargesOf(sale.paymentId);
  const salesIn = indexBy(sales, (sale) => [sale.cartId]);
  const isPaidWith = (sale: Sale, { amount }: { amount: number }) =>
    sale.orderStatus === "paid" && sale.total === amount;
  const unitsGone = sales
    .filter((sale) => chargesFor(sale).length > 0 || sale.orderStatus === "pending")
    .reduce((sum, sale) => sum + sale.limitedUnits, 0);

  return {
    "Carts charged twice": [...new Set(sales.map((sale) => sale.cartId))]
      .filter((cartId) => salesIn(cartId).flatMap(chargesFor).length > 1)
      .map((cartId) => `Cart ${cartId}`),
    "Charges without a paid order": charges
      .filter((charge) => !salesOf(paymentIdOf(charge)).some((sale) => isPaidWith(sale, charge)))
      .map((charge) => `Charge ${charge.id} of payment ${paymentIdOf(charge)}`),
    "Paid orders without a charge": sales
      .filter((sale) => sale.orderStatus === "paid" && chargesFor(sale).length === 0)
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
  const couldCharge = createChargeTest({ sales, events });

  const keys = [...testimony.keys].map(([key, history]) => {
    // Three ways to a key's payments, so that one wrong row cannot hide a charge.
    const rows = [...salesUnder(key), ...salesUnder(history.input?.confirmationToken)];
    const ids = [...new Set([...history.paymentIds, ...rows.map((sale) => sale.paymentId)])];
    const said = [...history.verdicts, ...history.finalReplies].join(", ");
    return {
      ...history,
      chargeCount: ids.flatMap(chargesOf).length,
      couldCharge: ids.flatMap(intentsOf).some(couldCharge),
      description: `Key ${key}, of payments [${ids.join(", ")}], was told: ${said}`,
    };
  });
  const describe = (isBroken: (key: (typeof keys)[number]) => boolean) =>
    keys.filter(isBroken).map((key) => key.description);

  return {
    "Keys charged twice": describe((key) => key.chargeCount > 1),
    'False "failed"': describe((key) => key.verdicts.has("failed") && key.couldCharge),
    'False "paid"': [
      ...describe((key) => key.verdicts.has("paid") && key.chargeCount === 0),
      ...[...testimony.ordersShownAsPaid]
        .filter((id) => !salesUnder(id).some((sale) => chargesOf(sale.paymentId).length > 0))
        .map((id) => `Order ${id}`),
    ],
    "Keys with differing final answers": describe(
      (key) => key.verdicts.size > 1 || key.finalReplies.size > 1,
    ),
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

type StripeObject = { metadata: Record<string, string> };

const paymentIdOf = ({ metadata }: StripeObject) => metadata.payment_id;

function indexByPayment<Item extends StripeObject>(items: Item[]) {
  return indexBy(items, (item) => [paymentIdOf(item)]);
}

function indexBy<Item>(items: Item[], namesOf: (item: Item) => (string | undefined)[]) {
  const index = new Map<string | undefined, Item[]>();
  for (const item of items) {
    for (const name of namesOf(item)) index.set(name, [...(index.get(name) ?? []), item]);
  }
  return (name: string | undefined) => index.get(name) ?? [];
}
