import type { ReactNode } from "react";
import { Icon } from "./icon";

const TONES = {
  waiting: { icon: "spinner", colors: "bg-wait-soft text-wait" },
  problem: { icon: "alert", colors: "bg-danger-soft text-danger" },
  good: { icon: "check", colors: "bg-brand-soft text-brand" },
} as const;

interface Props {
  tone: keyof typeof TONES;
  title: string;
  children?: ReactNode;
}

export function Notice({ tone, title, children }: Props) {
  return (
    <div className={`flex gap-3 rounded-xl p-4 text-sm ${TONES[tone].colors}`}>
      <Icon name={TONES[tone].icon} />
      <div className="min-w-0 space-y-1">
        <p className="font-semibold">{title}</p>
        {children && <p className="text-ink/85">{children}</p>}
      </div>
    </div>
  );
}
