import type { Metadata } from "next";
import { headers } from "next/headers";
import { notFound } from "next/navigation";
import { connection } from "next/server";
import { Link } from "@/app/_components/link";
import { getCart } from "@/app/_lib/page-data";
import { Section } from "@/app/admin/_components/section";
import type { TestNumber } from "@/lib/lab";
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
            shop charges at most once and tells the customer the truth.
          </p>
        </div>
        <Link href={hasCart ? "/checkout" : "/"} className="button-quiet">
          {hasCart ? "Go to the checkout" : "Find something to buy"}
        </Link>
      </div>
      <Switches group="network" initial={state} />
      <Switches group="debits" initial={state} />
      <Switches group="cancels" initial={state} />
      <div className="grid grid-cols-1 items-start gap-5 md:grid-cols-[minmax(0,5fr)_minmax(0,7fr)] md:grid-rows-[auto_auto_1fr]">
        <BurstPanel />
        <div className="md:row-span-3">
          <LiveView initial={state} />
        </div>
        <Section title="Test cards" detail="With any future expiry date and any three-digit code.">
          <TestNumbers numbers={lab.cards} />
        </Section>
        <Section
          title="Test bank accounts"
          detail={`IBANs for SEPA, then accounts for ACH, whose routing number is ${lab.routingNumber}. The switches overrule them.`}
        >
          <TestNumbers numbers={lab.bankAccounts} />
        </Section>
      </div>
    </div>
  );
}

function TestNumbers({ numbers }: { numbers: TestNumber[] }) {
  return (
    <dl className="divide-y divide-line">
      {numbers.map(({ number, outcome }) => (
        <div key={number} className="flex flex-wrap items-baseline gap-x-4 py-2 last:pb-0">
          <dt className="shrink-0 font-mono text-xs select-all">
            {number.replace(/\w{4}(?=\w)/g, "$& ")}
          </dt>
          <dd className="ml-auto text-right text-muted">{outcome}</dd>
        </div>
      ))}
    </dl>
  );
}
