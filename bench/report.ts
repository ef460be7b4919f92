import { availableParallelism, cpus, loadavg } from "node:os";
import type { Figure } from "./scenario";

export function missesTarget({ value, limit }: Figure): boolean {
  // Negated, so that a measurement that gave NaN misses too.
  return limit !== undefined && !(value <= limit);
}

export function describeMachine(): string {
  const processor = `${availableParallelism()} cores of ${cpus()[0]?.model ?? process.arch}`;
  return `${processor}, ${process.platform}, Node ${process.version}, load ${loadavg()[0]?.toFixed(1)}`;
}

/** A Markdown table that also reads well in a terminal. */
export function formatFigures(figures: Figure[]): string {
  const header = ["Figure", "Measured", "Target", "From"];
  const rows = figures.map(cellsOf);
  const widths = header.map((title, column) =>
    Math.max(title.length, ...rows.map((row) => row[column]?.length ?? 0)),
  );
  return [header, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`)
    .join("\n");
}

function cellsOf(figure: Figure): string[] {
  const { name, value, unit, limit, detail } = figure;
  const verdict = missesTarget(figure) ? "MISSED" : "met";
  const target = limit === undefined ? "" : `≤ ${limit}${unit}, ${verdict}`;
  const digits = limit !== undefined && unit === "×" ? 4 : 3;
  return [name, `${Number(value.toPrecision(digits))}${unit}`, target, detail];
}
