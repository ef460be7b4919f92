import type { ReactNode } from "react";
import { Section } from "./section";

interface Props {
  title: string;
  detail: string;
  points: { day: string; value: number }[];
  /** Each point is then the first day of its month. */
  isByMonth: boolean;
  format(value: number): string;
  children?: ReactNode;
}

/** The bars are only a picture. Screen readers, keyboards and fingers get the table under them. */
export function DailyChart({ title, detail, points, isByMonth, format, children }: Props) {
  const showDay = (day: string) =>
    new Date(day).toLocaleDateString("en-US", {
      ...{ month: "short", timeZone: "UTC" },
      [isByMonth ? "year" : "day"]: "numeric",
    });
  const values = points.map((point) => point.value);
  const highest = Math.max(...values.map(Math.abs));
  const edges = points.filter((_, index) => index === 0 || index === points.length - 1);
  return (
    <Section title={title}>
      <p className="-mt-2 text-3xl font-semibold tracking-tight tabular-nums">
        {format(values.reduce((sum, value) => sum + value, 0))}
      </p>
      <p className="mt-1 text-muted">{detail}</p>
      <div aria-hidden="true" className="mt-4 text-xs text-muted">
        <p className="h-5 tabular-nums">{highest > 0 && format(highest)}</p>
        <div className="flex h-24 gap-px border-t border-dashed border-line sm:gap-0.5">
          {points.map(({ day, value }) => (
            <div
              key={day}
              title={`${showDay(day)}: ${format(value)}`}
              className="flex flex-1 items-end hover:bg-paper"
            >
              <div
                style={{ height: `${value && (100 * Math.abs(value)) / highest}%` }}
                className={`min-h-0.5 w-full rounded-t-xs ${value > 0 ? "bg-brand" : value < 0 ? "bg-danger" : "bg-line"}`}
              />
            </div>
          ))}
        </div>
        <p className="mt-1.5 flex justify-between">
          {edges.map(({ day }) => (
            <span key={day}>{showDay(day)}</span>
          ))}
        </p>
      </div>
      {children}
      <details className="mt-2 -mb-2">
        <summary className="cursor-pointer py-2 text-muted hover:text-ink">
          Each {isByMonth ? "month" : "day"} (UTC)
        </summary>
        <table className="mb-2 w-full tabular-nums">
          <caption className="sr-only">{title}</caption>
          <tbody className="divide-y divide-line">
            {points.toReversed().map(({ day, value }) => (
              <tr key={day}>
                <th scope="row" className="py-1.5 text-left font-normal">
                  {showDay(day)}
                </th>
                <td className="text-right">{format(value)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </details>
    </Section>
  );
}
