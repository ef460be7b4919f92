"use client";

import { useMutation } from "@tanstack/react-query";
import { Fact } from "@/app/_components/breakdown";
import { SelectField } from "@/app/_components/field";
import { Icon } from "@/app/_components/icon";
import { Notice } from "@/app/_components/notice";
import { useHydrated } from "@/app/_hooks/use-browser";
import { useMoney } from "@/app/_hooks/use-shop";
import { Section } from "@/app/admin/_components/section";
import { counted } from "@/app/admin/_lib/words";
import type { Burst, BurstReply } from "@/app/api/simulator/lab/burst";
import { BURST_SIZE } from "@/lib/lab";
import { TEST_CARDS } from "@/lib/test-card";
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

const ANSWERS: Record<string, string> = {
  succeeded: "The payment went through.",
  requires_action: "The payment is waiting for 3-D Secure.",
};

function kindOf({ status, isReplay, isSettled }: BurstReply) {
  if (status === null) return { name: "Reply lost", color: "bg-danger" };
  if (isReplay) return { name: `${status}, replayed`, color: "bg-progress/45" };
  if (isSettled) return { name: `${status}, answered`, color: "bg-brand" };
  return { name: `${status}, no outcome yet`, color: "bg-wait/60" };
}

function BurstResult({ replies, retries, answer, orders, charges, productName }: Burst) {
  const money = useMoney();
  const kinds = replies.map(kindOf);
  const distinct = [...new Map(kinds.map((kind) => [kind.name, kind])).values()];
  const isTruthful = charges.length === (answer === "succeeded" ? 1 : 0);
  const charged = charges.map(({ amount, currency }) => money(amount, currency)).join(" + ");

  return (
    <div className="space-y-4">
      <Notice
        tone={answer && isTruthful ? "good" : "problem"}
        title={`${counted(replies.length, "request")}, ${counted(charges.length, "charge")}`}
      >
        {answer ? (ANSWERS[answer] ?? answer) : "The shop has not given an outcome yet."}
      </Notice>
      <div aria-hidden="true" className="grid grid-cols-[repeat(25,1fr)] gap-0.5">
        {kinds.map(({ color }, position) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a reply is known only by its place
          <span key={position} className={`aspect-square rounded-xs ${color}`} />
        ))}
      </div>
      <dl className="space-y-1.5">
        {distinct.map(({ name, color }) => (
          <div key={name} className="flex items-baseline justify-between gap-4">
            <dt className="text-muted">
              <span className={`mr-2 inline-block size-2.5 rounded-xs ${color}`} />
              {name}
            </dt>
            <dd className="tabular-nums">{kinds.filter((kind) => kind.name === name).length}</dd>
          </div>
        ))}
        {retries > 0 && <Fact name="Retries afterwards">{retries}</Fact>}
        <Fact name="Product">{productName}</Fact>
        <Fact name="Orders">{orders}</Fact>
        <Fact name="Charged at the simulator">{charged || "Nothing"}</Fact>
      </dl>
    </div>
  );
}
