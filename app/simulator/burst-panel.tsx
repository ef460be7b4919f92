"use client";

import { useMutation } from "@tanstack/react-query";
import { SelectField } from "@/app/_components/field";
import { Icon } from "@/app/_components/icon";
import { useHydrated } from "@/app/_hooks/use-browser";
import { Section } from "@/app/admin/_components/section";
import type { Burst } from "@/app/api/simulator/lab/burst";
import { BURST_SIZE } from "@/lib/lab";
import { TEST_CARDS } from "@/lib/test-card";
import { BurstResult } from "./burst-result";
import { callLab, Problem } from "./lab-client";

export function BurstPanel() {
  const { mutate, isPending, data, error } = useMutation({
    mutationFn: (card: string) => callLab<Burst>({ do: "burst", card }),
    networkMode: "always",
  });
  return (
    <Section
      title="Try to be charged twice"
      detail={`A new guest sends one payment ${BURST_SIZE} times at once, with one key. The switches apply to it too.`}
    >
      <form
        className="space-y-4"
        onSubmit={(event) => {
          event.preventDefault();
          if (!isPending) mutate(String(new FormData(event.currentTarget).get("card")));
        }}
      >
        <SelectField label="Test card" name="card">
          {TEST_CARDS.map(({ label, number }) => (
            <option key={number} value={number}>
              {label}
            </option>
          ))}
        </SelectField>
        {/* Not `disabled` while it sends, which would lose the focus. */}
        <button
          type="submit"
          disabled={!useHydrated()}
          aria-disabled={isPending || undefined}
          className="button w-full"
        >
          {isPending && <Icon name="spinner" className="size-4.5" />}
          {isPending ? "Sending…" : `Send the payment ${BURST_SIZE} times`}
        </button>
      </form>
      <div role="status" className="not-empty:mt-4">
        {data && <BurstResult {...data} />}
      </div>
      <Problem title="The payment could not be sent" error={error} />
    </Section>
  );
}
