"use client";

import { useServerWording } from "@/app/_components/server-wording";
import { useHydrated } from "@/app/_hooks/use-browser";
import { useShop } from "@/app/_hooks/use-shop";

/** The server does not know the customer's time zone, so its HTML has the date in UTC. */
export function LocalTime({ iso }: { iso: string }) {
  const { locale } = useShop();
  const agreed = useServerWording();
  const options: Intl.DateTimeFormatOptions = useHydrated()
    ? { dateStyle: "medium", timeStyle: "short" }
    : { dateStyle: "medium", timeZone: "UTC" };
  return (
    <time dateTime={iso} dir="auto">
      {agreed(iso, new Date(iso).toLocaleString(locale, options))}
    </time>
  );
}
