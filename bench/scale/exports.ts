import assert from "node:assert/strict";
import { timed } from "../measure";
import { type Job, request } from "./jobs";
import { daysAgo, type Probes, type Stage } from "./stage";

type Downloader = Pick<Stage, "shop" | "staff">;

/** Each export, and a row of SQL for each of its rows, with the first time that the row shows. */
const ROWS = {
  "movements.csv": "select created_at from movements",
  "order-lines.csv": `
    select created_at from movements join order_lines using (order_id) where kind = 'sale'
    union all
    select m.created_at from movements m join orders o on o.id = m.order_id
    where m.kind = 'sale' and o.shipping > 0`,
  "payments.csv": "select created_at from payments",
  "refunds.csv": "select created_at from refunds",
};

export const EXPORTS = Object.keys(ROWS) as (keyof typeof ROWS)[];

const FIRST_TIME_OF_A_ROW = /"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)".*/g;
const ORDERS_IN_A_PERIOD = 1_000;
const DAYS_OF_PAST = 400;

/** Also counts the rows from before `cutoff`, which payments made meanwhile do not add to. */
async function download({ shop, staff }: Downloader, path: string, cutoff = "") {
  const url = `${shop.url}/api/admin/export/${path}`;
  let [rows, olderRows, unfinishedLine] = [0, 0, ""];
  const { ms } = await timed(async () => {
    for await (const chunk of await request(url, { cookie: staff.cookie() })) {
      const text = unfinishedLine + chunk.toString("latin1");
      const end = text.lastIndexOf("\n") + 1;
      for (const [, time = ""] of text.slice(0, end).matchAll(FIRST_TIME_OF_A_ROW)) {
        rows++;
        if (time < cutoff) olderRows++;
      }
      unfinishedLine = text.slice(end);
    }
  });
  assert(rows > 0, `${path} has no rows`);
  return { msPerRow: ms / rows, olderRows };
}

/** A period that ends ten days ago, and has the fewest whole days that make a thousand orders. */
export function exportProbes(stage: Stage): Probes {
  const days = Math.ceil((DAYS_OF_PAST * ORDERS_IN_A_PERIOD) / stage.orders);
  const period = new URLSearchParams({ from: daysAgo(9 + days), to: daysAgo(10) });
  return Object.fromEntries(
    EXPORTS.map((file) => [
      `${file}, each 1,000 rows of a period`,
      async () => (await download(stage, `${file}?${period}`)).msPerRow * 1000,
    ]),
  );
}

/** Downloads each export whole, and tells `note` how long it took for each row. */
export const exportJob =
  (downloader: Downloader, note: (file: string, msPerRow: number) => void): Job =>
  async () => {
    const cutoff = new Date(Date.now() - 60_000).toISOString().slice(0, 19).replace("T", " ");
    const found = new Map<string, number>();
    for (const file of EXPORTS) {
      const { msPerRow, olderRows } = await download(downloader, file, cutoff);
      found.set(file, olderRows);
      note(file, msPerRow);
    }
    return async () => {
      for (const file of EXPORTS) {
        const [expected] = await downloader.shop.sql.unsafe(
          `select count(*)::int from (${ROWS[file]}) as rows where created_at < '${cutoff}Z'`,
        );
        assert.equal(found.get(file), expected?.count, `${file} has the wrong number of rows`);
      }
    };
  };
