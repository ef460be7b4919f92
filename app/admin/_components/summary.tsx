"use client";

import Link from "next/link";
import { TONES } from "@/app/_components/badge";
import { Icon } from "@/app/_components/icon";
import type { Attention } from "../_lib/types";
import { counted } from "../_lib/words";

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
