// How movements of money become the figures that the dashboard and every export show.

/** Which figure each kind of movement counts in. A reversal has the opposite signs of its original. */
const KINDS = {
  sale: "sales",
  sale_canceled: "sales",
  top_up: "topUps",
  refund: "refunded",
  refund_failed: "refunded",
  top_up_refund: "refunded",
  top_up_refund_failed: "refunded",
  chargeback: "chargedBack",
  chargeback_won: "chargedBack",
  top_up_chargeback: "chargedBack",
  top_up_chargeback_won: "chargedBack",
} as const;

export type MovementKind = keyof typeof KINDS;

export interface Movement {
  kind: MovementKind;
  /** Through Stripe, by whichever method. */
  card: number;
  credit: number;
}

/** Each figure's name on the dashboard, and that of the column which adds up to it in an export. */
export const FIGURES = {
  sales: { label: "Sales", column: "sales" },
  topUps: { label: "Top-ups", column: "top_ups" },
  refunded: { label: "Refunded", column: "refunded" },
  chargedBack: { label: "Charged back", column: "charged_back" },
  netSales: { label: "Net sales", column: "net_sales" },
  netCard: { label: "Net at Stripe", column: "net_at_stripe" },
  netCredit: { label: "Change in store credit", column: "change_in_store_credit" },
};

export type Figure = keyof typeof FIGURES;

/** Takes single movements, or their sums by kind. */
export function figuresOf(movements: Movement[]): Record<Figure, number> {
  const figures = {
    ...{ sales: 0, topUps: 0, refunded: 0, chargedBack: 0 },
    ...{ netSales: 0, netCard: 0, netCredit: 0 },
  };
  for (const { kind, card, credit } of movements) {
    const figure = KINDS[kind];
    // A top-up's card and credit are the same money, and must count once.
    const received = kind.startsWith("top_up") ? card : card - credit;
    figures[figure] += figure === "sales" || figure === "topUps" ? received : -received;
    figures.netSales += card - credit;
    figures.netCard += card;
    figures.netCredit += credit;
  }
  return figures;
}
