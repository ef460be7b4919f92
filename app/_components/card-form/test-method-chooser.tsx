import { useEffect } from "react";
import { Choice } from "@/app/_components/choice";
import { useHydrated } from "@/app/_hooks/use-browser";
import { type Method, rulesOf } from "@/lib/payment-methods";
import { TEST_ENTRIES } from "./test-bank-entries";
import type { TestEntry } from "./test-entry";

interface Props {
  methods: Method[];
  chosen: Method;
  isLocked: boolean;
  onChoose(entry: TestEntry): void;
}

export default function TestMethodChooser({ methods, chosen, isLocked, onChoose }: Props) {
  const isHydrated = useHydrated();
  const replacement = methods.includes(chosen) ? undefined : methods[0];
  useEffect(() => {
    if (replacement) onChoose(TEST_ENTRIES[replacement]);
  }, [replacement, onChoose]);

  return (
    <fieldset disabled={isLocked || !isHydrated} className="min-w-0">
      <legend className="mb-1.5 text-sm font-medium">Pay with</legend>
      <div className="grid gap-2 min-[24rem]:grid-cols-2">
        {methods.map((method) => (
          <Choice
            key={method}
            name="method"
            checked={method === chosen}
            onChange={() => onChoose(TEST_ENTRIES[method])}
          >
            <span className="font-medium">{rulesOf(method).name}</span>
          </Choice>
        ))}
      </div>
    </fieldset>
  );
}
