"use client";

import Link from "next/link";
import { Icon } from "@/app/_components/icon";
import { useMoney } from "@/app/_hooks/use-money";
import type { Attention, Stats } from "../_lib/types";
import { counted } from "../_lib/words";
import { TONES } from "./badge";
import { DailyChart } from "./daily-chart";

export function AttentionCount({ count, mayHaveMore }: Attention) {
  const things = `${mayHaveMore ? "At least " : ""}${counted(count, "thing")}`;
  return (
    <Link
      href="/admin/attention"
      className={`flex items-center gap-3 rounded-xl p-4 text-sm font-semibold underline-offset-4 hover:underline ${count ? TONES.waiting : TONES.good}`}
    >
      <Icon name={count ? "alert" : "check"} />
      {count ? `${things} ${count === 1 ? "needs" : "need"} attention` : "Nothing needs attention"}
    </Link>
  );
}

export function Charts({ currency, days }: Stats) {
  const money = useMoney();
  const total = (figure: "orders" | "refunded") => days.reduce((sum, day) => sum + day[figure], 0);
  return (
    <div className="grid items-start gap-6 md:grid-cols-2">
      <DailyChart
        title="Sales, last 30 days"
        detail={`From ${counted(total("orders"), "order")}, with ${money(total("refunded"), currency)} refunded since`}
        points={days.map(({ day, sales }) => ({ day, value: sales }))}
        format={(amount) => money(amount, currency)}
      />
      <DailyChart
        title="Duplicates absorbed, last 30 days"
        detail="Repeated requests that moved no money"
        points={days.map(({ day, duplicates }) => ({ day, value: duplicates }))}
        format={(count) => count.toLocaleString("en-US")}
      />
    </div>
  );
}
