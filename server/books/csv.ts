import { stringify } from "csv-stringify/sync";
import { yieldToRequests } from "../runtime/concurrency";
import type { Logger } from "../runtime/log";

/** Text is escaped if a spreadsheet would run it as a formula. A number may start with a minus. */
export type Cell = string | null | { number: string };

export interface CsvSource {
  header: string[];
  /** Each is read only when it is asked for. */
  pages: AsyncIterable<Cell[][]>;
}

/** Without it, Excel reads UTF-8 in the computer's own code page. */
const BYTE_ORDER_MARK = "\uFEFF";
const INCOMPLETE = "ERROR: this export is incomplete. Download it again.";

const toCsv = (rows: Cell[][]) =>
  stringify(rows, {
    ...{ escape_formulas: true, quoted_string: true, record_delimiter: "windows" },
    cast: {
      object: ({ number }) => ({ value: String(number), escape_formulas: false, quoted: true }),
    },
  });

/**
 * Reads a page only when the client has taken the one before, and holds no connection between them.
 * The first is read before the response starts, while a failure can still have its own status.
 */
export async function streamCsv(log: Logger, source: CsvSource): Promise<ReadableStream> {
  const pages = source.pages[Symbol.asyncIterator]();
  const first = await pages.next();

  async function* chunks() {
    yield BYTE_ORDER_MARK + toCsv([source.header, ...(first.value ?? [])]);
    try {
      for (let page = await pages.next(); !page.done; page = await pages.next()) {
        if (page.value.length > 0) yield toCsv(page.value);
        await yieldToRequests();
      }
    } catch (err) {
      log.error({ err }, "An export failed");
      // The broken connection fails the download. The row is for a proxy or a tool that hides that.
      yield toCsv([[INCOMPLETE]]);
      throw new Error(INCOMPLETE);
    }
  }

  const iterator = chunks();
  return new ReadableStream(
    {
      async pull(controller) {
        const { done, value } = await iterator.next();
        if (done) controller.close();
        else controller.enqueue(Buffer.from(value));
      },
    },
    { highWaterMark: 0 },
  );
}
