import postgres from "postgres";

/** What a command prints, and why it failed if it did. */
export type Report = { output?: string; problem?: string };

type Result = postgres.RowList<(Buffer | null)[][]>;

/** Runs a developer's SQL, and leaves the connection as it was, since the dev server shares it. */
export async function runSql(pool: postgres.Sql, text: string): Promise<Report> {
  // The connection would wait for a stream that nobody has.
  if (/\bcopy\b.*\bstd(in|out)\b/is.test(text)) {
    return { problem: "COPY with STDIN or STDOUT is not supported. Use INSERT or SELECT." };
  }
  const session = await pool.reserve();
  try {
    const found = (await session.unsafe(text).raw()) as unknown as Result | Result[];
    const output = ("command" in found ? [found] : found).map(formatResult).join("\n\n");
    // A savepoint is an error outside a transaction.
    const isOpen = await session.unsafe("savepoint probe").then(Boolean, () => false);
    if (!isOpen) return { output };
    return { output, problem: "The transaction was left open, and rolled back. Add COMMIT." };
  } catch (error) {
    if (!(error instanceof postgres.PostgresError)) throw error;
    return { problem: formatError(error, text) };
  } finally {
    await session
      .unsafe("rollback")
      .then(() => session.unsafe("discard all"))
      .finally(() => session.release());
  }
}

function formatResult(result: Result): string {
  const names = result.columns?.map((column) => column.name) ?? [];
  if (names.length === 0) return `${result.command ?? ""} ${result.count ?? ""}`.trim();
  const rows = Array.from(result, (row) => row.map((value) => value?.toString() ?? "NULL"));
  const widths = names.map((name, i) =>
    rows.reduce((width, row) => Math.max(width, row[i]?.length ?? 0), name.length),
  );
  const lines = [names, widths.map((width) => "-".repeat(width)), ...rows].map((cells) =>
    cells.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join(" | "),
  );
  const count = `(${rows.length} ${rows.length === 1 ? "row" : "rows"})`;
  return [...lines.map((line) => line.trimEnd()), count].join("\n");
}

function formatError({ message, detail, hint, position }: postgres.PostgresError, text: string) {
  const before = text.slice(0, Number(position) - 1).split("\n");
  const pointer = `${text.split("\n")[before.length - 1]}\n${" ".repeat(before.at(-1)?.length ?? 0)}^`;
  return [`ERROR: ${message}`, position && pointer, detail, hint].filter(Boolean).join("\n");
}
