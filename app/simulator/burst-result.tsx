import { Fact } from "@/app/_components/breakdown";
import { Notice } from "@/app/_components/notice";
import { useMoney } from "@/app/_hooks/use-shop";
import { counted } from "@/app/admin/_lib/words";
import type { Burst, BurstReply } from "@/app/api/simulator/lab/burst";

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

export function BurstResult({ replies, retries, answer, orders, charges, productName }: Burst) {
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
