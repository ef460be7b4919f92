import { Badge } from "@/app/_components/badge";
import { useHydrated } from "@/app/_hooks/use-browser";
import { Id, Section } from "../../_components/section";
import type { OrderDetails } from "../../_lib/types";
import { describeTimeline } from "./describe-event";

const DOTS: Record<string, string> = { succeeded: "bg-brand", failed: "bg-danger" };

export function Timeline({ details }: { details: OrderDetails }) {
  // To the second, and in UTC until the browser can say where it is.
  const timeZone = useHydrated() ? undefined : "UTC";
  const format = new Intl.DateTimeFormat("en-US", {
    ...{ month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit" },
    hourCycle: "h23",
    timeZone,
  });
  return (
    <Section
      title="Timeline"
      detail={details.isTimelineCut ? "It is very long, and only its start is shown." : undefined}
    >
      <ol className="ml-1 space-y-3 border-l border-line">
        {describeTimeline(details.timeline).map(({ id, at, text, reference, outcome, times }) => (
          <li key={id} className="relative pl-5">
            <span
              className={`absolute top-1.5 -left-[4.5px] size-2 rounded-full ring-4 ring-white ${DOTS[outcome ?? ""] ?? "bg-edge"}`}
            />
            <p className={outcome && "font-semibold"}>
              {text} {times > 1 && <Badge tone="quiet">{`${times} times`}</Badge>}
            </p>
            <p className="flex flex-wrap items-baseline gap-x-3 text-xs text-muted">
              <time dateTime={at} className="tabular-nums">
                {format.format(new Date(at))}
              </time>
              {reference && <Id>{reference}</Id>}
            </p>
          </li>
        ))}
      </ol>
    </Section>
  );
}
