"use client";

import { useEffect, useRef, useState } from "react";
import { Link } from "@/app/_components/link";
import { Notice } from "@/app/_components/notice";
import { useHydrated } from "@/app/_hooks/use-browser";
import { useFailureMessage } from "@/app/_hooks/use-failure-message";
import { useMoney } from "@/app/_hooks/use-shop";
import type { Wallet } from "@/app/_lib/api";
import { describeDebitWait, rulesOf } from "@/lib/payment-methods";
import type { CardFormConfig } from "@/server/runtime/config";
import { Ledger } from "./ledger";
import { TopUpForm } from "./top-up-form";
import { useWallet, type WalletState } from "./use-wallet";

interface Props {
  email: string;
  initial: Wallet;
  cardForm: CardFormConfig;
}

/** Mounting afresh does what a reload would: it takes up a live top-up, or learns how one ended. */
export function WalletView(props: Props) {
  const [{ round, initial }, setStart] = useState({ round: 0, initial: props.initial });
  const reopen = (latest: Wallet) => setStart({ round: round + 1, initial: latest });
  return <OpenWallet key={round} {...props} initial={initial} reopen={reopen} />;
}

function OpenWallet(props: Props & { reopen(latest: Wallet): void }) {
  const state = useWallet(props.email, props.initial, props.reopen);
  const money = useMoney();
  const { wallet } = state;
  return (
    <div className="space-y-6">
      <h1 className="title">Your wallet</h1>
      <div className="grid grid-cols-1 items-start gap-5 md:grid-cols-2 md:grid-rows-[auto_1fr]">
        {!state.isSignedOut && (
          <section aria-label="Balance" className="rounded-2xl bg-brand p-5 text-white sm:p-6">
            <p className="text-sm text-white/85">Store credit</p>
            <p
              aria-live="polite"
              className="mt-1 text-4xl font-semibold tracking-tight tabular-nums"
            >
              {money(wallet.balance, wallet.currency)}
            </p>
            <p className="mt-3 text-sm text-white/85">
              Use it at the checkout, for all of an order or part of it.
            </p>
            {wallet.otherBalances.map(({ balance, currency }) => (
              <p
                key={currency}
                className="mt-3 border-t border-white/25 pt-3 text-sm text-white/85"
              >
                You also have <b className="font-semibold text-white">{money(balance, currency)}</b>{" "}
                from when the shop sold in {currency.toUpperCase()}. It can't be spent here now, so
                ask us for a refund.
              </p>
            ))}
          </section>
        )}
        <div className="md:row-span-2">
          <FailedTopUp {...state} />
          {state.liveElsewhere ? (
            <LiveTopUp
              topUp={state.liveElsewhere}
              currency={wallet.currency}
              onContinue={() => props.reopen(wallet)}
            />
          ) : state.finishedOrderId ? (
            <FinishedTopUp {...state} />
          ) : (
            <TopUpForm {...state} cardForm={props.cardForm} />
          )}
        </div>
        {!state.isSignedOut && <Ledger email={props.email} wallet={wallet} />}
      </div>
    </div>
  );
}

/** The wallet lists no failed top-up, so one that the page was following would just vanish. */
function FailedTopUp({ wallet: { topUp }, attempt, liveElsewhere, awaitedDebit }: WalletState) {
  const [followedId, setFollowedId] = useState<string>();
  // The form reports on its own payment.
  const orderId = attempt.isBusy
    ? undefined
    : ((liveElsewhere ?? awaitedDebit)?.orderId ?? followedId);
  if (orderId !== followedId) setFollowedId(orderId);
  const message = useFailureMessage(topUp?.orderId === orderId ? undefined : orderId);
  return (
    <div aria-live="polite" className="not-empty:mb-5">
      {message && (
        <Notice tone="problem" title="Your last top-up didn't go through">
          {message}
        </Notice>
      )}
    </div>
  );
}

/** In the form's place, so that a top-up in another window is not made again here. */
function LiveTopUp(props: {
  topUp: NonNullable<Wallet["topUp"]>;
  currency: string;
  onContinue(): void;
}) {
  const { amount, needsCustomer, method } = props.topUp;
  const { flow, name } = rulesOf(method);
  const request =
    flow === "redirect" ? `Your top-up is waiting for ${name}` : "Your bank needs you to confirm";
  const money = useMoney();
  return (
    <div className="panel p-5 sm:p-6">
      <div role="status">
        <Notice tone="waiting" title={needsCustomer ? request : "We're confirming your top-up"}>
          {`A top-up of ${money(amount, props.currency)} is under way. This page will show how it ends.`}
        </Notice>
      </div>
      <button type="button" onClick={props.onContinue} className="button mt-4 w-full">
        Continue here
      </button>
    </div>
  );
}

function FinishedTopUp({
  wallet: { entries },
  finishedOrderId,
  awaitedDebit,
  offerAnother,
  acknowledge,
}: WalletState) {
  const money = useMoney();
  const entry = entries.find((it) => it.orderId === finishedOrderId && it.kind === "top_up");
  const amount = entry ? money(entry.amount, entry.currency) : "It";
  const isAwaited = awaitedDebit && !entry;
  // The form that had the focus has just gone.
  const news = useRef<HTMLDivElement>(null);
  useEffect(() => news.current?.focus(), []);
  return (
    <div className="panel p-5 sm:p-6">
      <div ref={news} role="status" tabIndex={-1}>
        {isAwaited ? (
          <Notice tone="good" title="Your top-up is accepted">
            {`${describeDebitWait(awaitedDebit.method)} No credit is added until then.`}
          </Notice>
        ) : (
          <Notice tone="good" title="Your top-up went through">
            {`${amount} has been added to your credit.`}
          </Notice>
        )}
      </div>
      <div className="mt-4 grid gap-3 sm:grid-cols-2">
        <Link href={`/orders/${finishedOrderId}`} onClick={acknowledge} className="button">
          {isAwaited ? "View your order" : "View your receipt"}
        </Link>
        <button
          type="button"
          disabled={!useHydrated()}
          onClick={offerAnother}
          className="button-quiet"
        >
          Add more
        </button>
      </div>
    </div>
  );
}
