"use client";

import { useHydrated } from "@/app/_hooks/use-hydrated";

/** The server does not know the customer's time zone, so its HTML has the date in UTC. */
export function LocalTime({ iso }: { iso: string }) {
  const options: Intl.DateTimeFormatOptions = useHydrated()
    ? { dateStyle: "medium", timeStyle: "short" }
    : { dateStyle: "medium", timeZone: "UTC" };
  return <time dateTime={iso}>{new Date(iso).toLocaleString("en-US", options)}</time>;
}
