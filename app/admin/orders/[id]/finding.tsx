import type { ReactNode } from "react";
import { TONES, type Tone } from "@/app/_components/badge";
import { Icon, type IconName } from "@/app/_components/icon";

const ICONS: Record<Tone, IconName> = {
  good: "check",
  quiet: "minus",
  waiting: "alert",
  problem: "alert",
};

export function Finding({
  tone,
  title,
  children,
}: {
  tone: Tone;
  title: string;
  children: ReactNode;
}) {
  return (
    <div className={`flex gap-3 rounded-2xl p-4 sm:p-5 ${TONES[tone]}`}>
      <Icon name={ICONS[tone]} className="mt-0.5 size-6" />
      <div className="min-w-0 space-y-1">
        <h2 className="text-lg font-semibold">{title}</h2>
        <p className="text-sm text-ink/85">{children}</p>
      </div>
    </div>
  );
}
