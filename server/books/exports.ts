import { FIGURES, type Figure, figuresOf, type Movement } from "@/lib/books";
import { plainAmount } from "@/lib/money";
import { orderNumber } from "@/lib/protocol";
import type { Database } from "../db/client";
import { Refusal } from "../refusal";
import type { Runtime } from "../runtime/runtime";
import { type Cell, type CsvSource, streamCsv } from "./csv";
import { linePages, movementPages, paymentPages, refundPages } from "./export-pages";
import { type Period, periodInput } from "./period";

/** In a form that spreadsheets take for a time. */
const utc = (time: Date | null) => time?.toISOString().slice(0, 19).replace("T", " ") ?? null;
const count = (value: number | null) => (value === null ? null : { number: String(value) });
const moneyIn = (currency: string) => (value: number) => ({ number: plainAmount(value, currency) });

type Money = ReturnType<typeof moneyIn>;
type Columns<Row> = Record<string, (row: Row, money: Money) => Cell>;

function sourceOf<Row>(
  pages: AsyncIterable<Row[]>,
  currencyOf: (row: Row) => string,
  columns: Columns<NoInfer<Row>>,
): CsvSource {
  const cells = Object.values(columns);
  async function* toCells() {
    for await (const page of pages) {
      yield page.map((row) => cells.map((cell) => cell(row, moneyIn(currencyOf(row)))));
    }
  }
  return { header: Object.keys(columns), pages: toCells() };
}

/** The dashboard's figures, under the names that it gives for them. */
function figureColumns<Row>(
  read: (row: Row) => Record<Figure, number>,
  names = Object.keys(FIGURES) as Figure[],
): Columns<Row> {
  return Object.fromEntries(
    names.map((name) => [FIGURES[name].column, (row, money) => money(read(row)[name])]),
  );
}

// Spreadsheets read columns by position, so a new one goes last and none is renamed.

function movementsSource(db: Database, period: Period) {
  return sourceOf(movementPages(db, period), (it) => it.currency, {
    movement_id: (it) => it.id,
    time_utc: (it) => utc(it.createdAt),
    kind: (it) => it.kind,
    order_id: (it) => it.orderId,
    order_number: (it) => orderNumber(it.orderId),
    source_id: (it) => it.sourceId,
    email: (it) => it.email,
    currency: (it) => it.currency.toUpperCase(),
    ...figureColumns((it: Movement) => figuresOf([it])),
    method: (it) => it.method,
  });
}

function linesSource(db: Database, period: Period) {
  return sourceOf(linePages(db, period), (it) => it.order.currency, {
    order_id: (it) => it.order.id,
    order_number: (it) => orderNumber(it.order.id),
    paid_utc: (it) => utc(it.paidAt),
    kind: (it) => (it.line.productId ? "product" : "shipping"),
    product_id: (it) => it.line.productId,
    name: (it) => it.line.name,
    currency: (it) => it.order.currency.toUpperCase(),
    quantity: (it) => count(it.line.quantity),
    unit_price: (it, money) => money(it.line.unitPrice),
    discount_code: (it) => it.order.discountCode,
    discount: (it, money) => money(it.line.discount),
    tax: (it, money) => money(it.line.tax),
    tax_included: (it) => (it.order.isTaxIncluded ? "yes" : "no"),
    [FIGURES.sales.column]: (it, money) => money(it.line.total),
    called_off: (it) => count(it.line.calledOff),
    shipped: (it) => count(it.line.shipped),
    returned: (it) => count(it.line.returned),
    region: (it) => it.order.address?.region ?? null,
    country: (it) => it.order.address?.country ?? null,
    method: (it) => it.method,
  });
}

function paymentsSource(db: Database, period: Period) {
  const pages = paymentPages(db, period);
  type Row = typeof pages extends AsyncIterable<(infer Item)[]> ? Item : never;
  /** Zero unless the money came in the period, so that the column adds up with no filter. */
  const paid = (pick: (row: Row) => number) => (row: Row, money: Money) =>
    money(row.kinds.some((it) => it === "sale" || it === "top_up") ? pick(row) : 0);
  const figures = (...names: Figure[]) => figureColumns((it: Row) => it.figures, names);
  return sourceOf(pages, (it) => it.order.currency, {
    payment_id: (it) => it.id,
    order_id: (it) => it.orderId,
    created_utc: (it) => utc(it.createdAt),
    settled_utc: (it) => utc(it.settledAt),
    kind: (it) => it.order.kind,
    status({ status, order }) {
      if (order.chargedBack > 0) return "charged_back";
      return status === "succeeded" && order.status === "canceled" ? "canceled" : status;
    },
    email: (it) => it.order.email,
    currency: (it) => it.order.currency.toUpperCase(),
    card_amount: paid((it) => it.amount),
    credit_amount: paid((it) => it.creditAmount),
    ...figures("refunded"),
    stripe_payment_intent: (it) => it.intentId,
    stripe_charge: (it) => it.chargeId,
    // A payment that was being canceled can still succeed.
    failure_reason: (it) => (it.status === "failed" ? it.cancelReason : null),
    subtotal: paid((it) => it.order.subtotal),
    discount_code: (it) => it.order.discountCode,
    discount: paid((it) => it.order.discount),
    shipping_option: (it) => it.order.shippingName,
    shipping: paid((it) => it.order.shipping),
    tax: paid((it) => it.order.tax),
    tax_included: (it) => (it.order.isTaxIncluded ? "yes" : "no"),
    name: (it) => it.order.address?.name ?? null,
    address_line1: (it) => it.order.address?.line1 ?? null,
    address_line2: (it) => it.order.address?.line2 ?? null,
    city: (it) => it.order.address?.city ?? null,
    region: (it) => it.order.address?.region ?? null,
    postal_code: (it) => it.order.address?.postalCode ?? null,
    country: (it) => it.order.address?.country ?? null,
    requested: (it, money) => money(it.order.total),
    ...figures("sales", "topUps", "chargedBack", "netSales", "netCard", "netCredit"),
    method: (it) => it.method,
  });
}

function refundsSource(db: Database, period: Period) {
  return sourceOf(refundPages(db, period), (it) => it.currency, {
    refund_id: (it) => it.id,
    payment_id: (it) => it.paymentId,
    order_id: (it) => it.orderId,
    created_utc: (it) => utc(it.createdAt),
    succeeded_utc: (it) => utc(it.succeededAt),
    status: (it) =>
      it.status === "failed" && it.succeededAt && it.creditAmount > 0 ? "card_failed" : it.status,
    email: (it) => it.email,
    currency: (it) => it.currency.toUpperCase(),
    card_amount: ({ figures }, money) => money(-figures.netCard),
    credit_amount: ({ figures }, money) => money(figures.refunded + figures.netCard),
    staff_email: (it) => it.staffEmail,
    stripe_refund: (it) => it.stripeRefundId,
    failure_reason: (it) => it.failureReason,
    kind: (it) => it.kind,
    requested: (it, money) => money(it.cardAmount + it.creditAmount),
    [FIGURES.refunded.column]: ({ figures }, money) => money(figures.refunded),
    method: (it) => it.method,
  });
}

const FILES = new Map([
  ["movements.csv", movementsSource],
  ["order-lines.csv", linesSource],
  ["payments.csv", paymentsSource],
  ["refunds.csv", refundsSource],
]);

/** `query` may have `from` and `to`. With neither, the export has every row. */
export async function exportCsv(
  { db, log }: Runtime,
  file: string,
  query = new URLSearchParams(),
): Promise<Response> {
  const source = FILES.get(file);
  if (!source) {
    throw new Refusal("NOT_FOUND", "There is no such export.", { reason: "unknown_export" });
  }
  const { data: period, error } = periodInput.safeParse(
    Object.fromEntries([...query].filter(([, text]) => text)),
  );
  if (!period) {
    const message = String(error.issues[0]?.message);
    throw new Refusal("BAD_REQUEST", message, { reason: "invalid_input" });
  }
  const days = [period.from, period.to ?? new Date().toISOString().slice(0, 10)];
  return new Response(await streamCsv(log, source(db, period)), {
    headers: {
      "Content-Type": "text/csv; charset=utf-8",
      "Content-Disposition": `attachment; filename="${days.filter(Boolean).join("-to-")}-${file}"`,
      "Cache-Control": "no-store",
    },
  });
}
