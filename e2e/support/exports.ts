import { exportCsv } from "@/server/books/exports";
import type { Runtime } from "@/server/runtime/runtime";

type Row = Record<string, string | undefined>;

/** An export's rows, by column name. For shops in which no cell has a comma or a line break. */
export async function readExport(services: Runtime, file: string, period = {}): Promise<Row[]> {
  const text = await (await exportCsv(services, file, new URLSearchParams(period))).text();
  const [header = [], ...rows] = text
    .replaceAll('"', "")
    .trim()
    .split("\r\n")
    .map((row) => row.split(","));
  return rows.map((row) => Object.fromEntries(header.map((name, index) => [name, row[index]])));
}

/** In cents. A column that is missing adds up to NaN. */
export const sumColumn = (rows: Row[], name: string) =>
  rows.reduce((sum, row) => sum + Math.round(100 * Number(row[name])), 0);

const COLUMNS = {
  ...{ sales: "sales", topUps: "top_ups", refunded: "refunded", chargedBack: "charged_back" },
  ...{ netSales: "net_sales", netCard: "net_at_stripe", netCredit: "change_in_store_credit" },
};

export type Figures = Record<keyof typeof COLUMNS, number>;

/** Each of the dashboard's figures that an export has a column for, added up with no filter. */
export async function addUpExports(services: Runtime, period = {}) {
  const addUp = async (file: string, names = Object.keys(COLUMNS) as (keyof Figures)[]) => {
    const rows = await readExport(services, file, period);
    return Object.fromEntries(names.map((name) => [name, sumColumn(rows, COLUMNS[name])]));
  };
  const [movements, payments, lines, refunds] = await Promise.all([
    addUp("movements.csv"),
    addUp("payments.csv"),
    addUp("order-lines.csv", ["sales"]),
    addUp("refunds.csv", ["refunded"]),
  ]);
  return { movements, payments, lines, refunds };
}

/** What `addUpExports` gives for books with these figures. */
export const exportsOf = (figures: Figures) => ({
  movements: figures,
  payments: figures,
  lines: { sales: figures.sales },
  refunds: { refunded: figures.refunded },
});
