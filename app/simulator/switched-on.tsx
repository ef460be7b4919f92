"use client";

import { Icon } from "@/app/_components/icon";
import { Link } from "@/app/_components/link";
import type { LabState } from "@/lib/lab";
import { useLabState } from "./lab-client";
import { SWITCH_WORDS } from "./switch-words";

/** On every page, since the switches also reach top-ups and refunds. */
export function BannerLink({ initial, className }: { initial: LabState; className: string }) {
  const { length } = useLabState(initial, { isLive: false }).data.switchedOn;
  return (
    <Link href="/simulator" className={className}>
      Simulator
      {length > 0 && (
        <span className="ml-1.5 inline-block rounded-full bg-wait-soft px-1.5 text-wait">
          {length} on
        </span>
      )}
    </Link>
  );
}

export function CheckoutNote({ initial }: { initial: LabState }) {
  const { switchedOn } = useLabState(initial, { isLive: true }).data;
  const link = (
    <Link href="/simulator" className="link">
      Open the simulator
    </Link>
  );
  if (switchedOn.length === 0) {
    return <p className="text-xs text-muted">{link} to make this payment go wrong.</p>;
  }
  return (
    <div role="note" className="flex gap-3 rounded-xl bg-wait-soft p-4 text-sm text-wait">
      <Icon name="alert" />
      <div className="min-w-0 space-y-1">
        <p className="font-semibold">The simulator may interfere with this payment</p>
        <ul className="list-disc pl-4 text-ink/85">
          {switchedOn.map((name) => (
            <li key={name}>{SWITCH_WORDS[name].label}</li>
          ))}
        </ul>
        <p>{link}</p>
      </div>
    </div>
  );
}
