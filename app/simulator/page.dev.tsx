import type { Metadata } from "next";
import { headers } from "next/headers";
import { notFound } from "next/navigation";
import { connection } from "next/server";
import { Link } from "@/app/_components/link";
import { getCart } from "@/app/_lib/page-data";
import { Section } from "@/app/admin/_components/section";
import type { Lab } from "@/lib/lab";
import { isFromOwnMachine } from "@/server/auth/own-machine";
import { getServices } from "@/server/services";
import { BurstPanel } from "./burst-panel";
import { LiveView } from "./live-view";
import { Switches } from "./switches";

export const metadata: Metadata = { title: "Simulator" };

export default async function SimulatorPage() {
  await connection();
  const { lab } = await getServices();
  if (!lab || !isFromOwnMachine(await headers())) notFound();
  const state = lab.state();
  const hasCart = (await getCart()).lines.length > 0;

  return (
    <div className="space-y-5">
      <div className="flex flex-wrap items-end justify-between gap-4">
        <div className="max-w-xl space-y-2">
          <h1 className="title">Simulator</h1>
          <p className="text-muted">
            Break something, then pay, in this tab or another. However many requests it takes, the
            card is charged at most once and the customer is told the truth.
          </p>
        </div>
        <Link href={hasCart ? "/checkout" : "/"} className="button-quiet">
          {hasCart ? "Go to the checkout" : "Find something to buy"}
        </Link>
      </div>
      <Switches initial={state} />
      <div className="grid grid-cols-1 items-start gap-5 md:grid-cols-[minmax(0,5fr)_minmax(0,7fr)] md:grid-rows-[auto_1fr]">
        <BurstPanel />
        <div className="md:row-span-2">
          <LiveView initial={state} />
        </div>
        <TestCards cards={lab.cards} />
      </div>
    </div>
  );
}

function TestCards({ cards }: Pick<Lab, "cards">) {
  return (
    <Section title="Test cards" detail="With any future expiry date and any three-digit code.">
      <dl className="divide-y divide-line">
        {cards.map(({ number, outcome }) => (
          <div key={number} className="flex items-baseline justify-between gap-4 py-2 last:pb-0">
            <dt className="shrink-0 font-mono text-xs select-all">
              {number.replace(/\d{4}(?=\d)/g, "$& ")}
            </dt>
            <dd className="text-right text-muted">{outcome}</dd>
          </div>
        ))}
      </dl>
    </Section>
  );
}
