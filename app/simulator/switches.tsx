"use client";

import { useHydrated } from "@/app/_hooks/use-browser";
import { Section } from "@/app/admin/_components/section";
import { type LabState, SWITCH_GROUPS, type SwitchGroup, type SwitchName } from "@/lib/lab";
import { Problem, useLabCommand, useLabState } from "./lab-client";
import { GROUP_WORDS, SWITCH_WORDS } from "./switch-words";

export function Switches({ group, initial }: { group: SwitchGroup; initial: LabState }) {
  const { switchedOn } = useLabState(initial, { isLive: false }).data;
  const command = useLabCommand();
  // The first command waits for `next dev` to compile its route.
  const moving = command.isPending && command.variables.do === "switch" ? command.variables : null;
  const isOn = (name: SwitchName) =>
    moving?.name === name ? moving.isOn : switchedOn.includes(name);
  const isHydrated = useHydrated();
  return (
    <Section {...GROUP_WORDS[group]}>
      <div className="grid gap-3 sm:grid-cols-2 lg:grid-flow-col lg:grid-cols-3 lg:has-[>:nth-child(4)]:grid-rows-2">
        {SWITCH_GROUPS[group].map((name) => (
          <button
            key={name}
            type="button"
            role="switch"
            aria-checked={isOn(name)}
            aria-labelledby={`${name}-label`}
            aria-describedby={`${name}-effect`}
            disabled={!isHydrated}
            onClick={() => command.mutate({ do: "switch", name, isOn: !isOn(name) })}
            className="group grid grid-cols-[1fr_auto] content-start items-center gap-x-3 gap-y-2 rounded-xl border border-line p-3.5 text-left transition-colors hover:border-edge aria-checked:border-wait/40 aria-checked:bg-wait-soft"
          >
            <span id={`${name}-label`} className="font-medium">
              {SWITCH_WORDS[name].label}
            </span>
            <span className="w-10 rounded-full border border-transparent bg-edge p-0.5 transition-colors group-aria-checked:bg-wait">
              <span className="block size-4.5 rounded-full border border-transparent bg-white group-aria-checked:translate-x-4 motion-safe:transition-transform" />
            </span>
            <span id={`${name}-effect`} className="col-span-2 text-muted">
              {SWITCH_WORDS[name].effect}
            </span>
          </button>
        ))}
      </div>
      <Problem title="The switch has not moved" error={command.error} />
    </Section>
  );
}
