import { Badge } from "@/app/_components/badge";
import { useHydrated } from "@/app/_hooks/use-browser";
import type { Activity, Exchange } from "@/lib/lab";

const LEGS: Record<Exchange["leg"], string> = {
  "browser-shop": "Browser to shop",
  "browser-stripe": "Browser to Stripe",
  "shop-stripe": "Shop to Stripe",
  "stripe-shop": "Webhook",
};

/** Enough of each id to see that two keys are the same. */
const shorten = (key: string) => key.replace(/([\da-f]{8})(-[\da-f]{4}){3}-[\da-f]{12}/g, "$1…");

export function ExchangeRow({ row }: { row: Activity["rows"][number] }) {
  const { leg, name, key, at, times, status, isReplay, lost } = row;
  // The server does not know the browser's time zone.
  const time = useHydrated() && `${new Date(at).toLocaleTimeString("en-GB")} · `;
  return (
    <li className="flex items-start justify-between gap-3 py-2.5">
      <div className="min-w-0">
        <p className="font-medium">
          {name}
          {times > 1 && <span className="whitespace-nowrap text-brand"> × {times}</span>}
        </p>
        <p className="text-xs text-muted">
          {time}
          {LEGS[leg]}
          {key && (
            <>
              {" · "}
              <code className="inline-block">{shorten(key)}</code>
            </>
          )}
        </p>
      </div>
      <div className="flex max-w-2/5 shrink-0 flex-wrap justify-end gap-1">
        {lost && <Badge tone="problem">{lost === "reply" ? "Reply lost" : "Dropped"}</Badge>}
        {isReplay && <Badge tone="good">Replayed</Badge>}
        {status !== null && <Badge tone={status < 400 ? "quiet" : "problem"}>{`${status}`}</Badge>}
        {status === null && !lost && <Badge tone="waiting">Waiting</Badge>}
      </div>
    </li>
  );
}
