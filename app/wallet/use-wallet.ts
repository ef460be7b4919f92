import { DEFAULT_TIMINGS } from "@payonce/trpc/attempt";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { useCardPayment } from "@/app/_hooks/use-card-payment";
import type { Inputs, Wallet } from "@/app/_lib/api";
import { api, asAccount } from "@/app/_lib/client";
import { useFinishedTopUp } from "./use-finished-top-up";

type Input = Omit<Inputs["wallet"]["topUp"], "idempotencyKey">;

/** Unlike a cart, nothing about a top-up can change behind its back. */
const SUBJECT = "top-up";

const LIVE_POLL_MS = 2000;
/** For a top-up or a refund that begins elsewhere. A hidden tab does not poll. */
const IDLE_POLL_MS = 5000;

/** With a deadline, since polling waits for the request in flight. */
export const fetchWallet = (email: string, cursor?: number) =>
  api.wallet.get.query(
    { cursor },
    asAccount(email, AbortSignal.timeout(DEFAULT_TIMINGS.tryTimeoutMs)),
  );

const liveTopUpOf = (wallet?: Wallet) =>
  wallet?.topUp?.status === "pending" ? wallet.topUp : null;

export function useWallet(email: string, initial: Wallet, reopen: (latest: Wallet) => void) {
  const queryClient = useQueryClient();
  const queryKey = ["wallet", email];
  // After a reload or in a new tab, the amount under way is not the one in the field.
  const [liveAmount, setLiveAmount] = useState<number | null>(null);

  const attempt = useCardPayment<Input>({
    name: `top-up:${email}`,
    async lookUp(signal) {
      const latest = await api.wallet.get.query(undefined, asAccount(email, signal));
      const live = liveTopUpOf(latest);
      // A poll that began earlier would otherwise put the older wallet back.
      await queryClient.cancelQueries({ queryKey, exact: true });
      queryClient.setQueryData(queryKey, latest);
      setLiveAmount(live?.amount ?? null);
      return { subject: SUBJECT, liveKey: live?.idempotencyKey ?? null };
    },
    send(request, signal) {
      setLiveAmount(request.amount);
      return api.wallet.topUp.mutate(request, asAccount(email, signal));
    },
    resume: (idempotencyKey, signal) =>
      api.payments.resume.mutate({ idempotencyKey }, asAccount(email, signal)),
    abandon: (idempotencyKey, signal, _subject, input) =>
      api.payments.abandon.mutate(
        { idempotencyKey, confirmationToken: input?.confirmationToken },
        asAccount(email, signal),
      ),
  });

  const { data: wallet } = useQuery({
    queryKey,
    queryFn: () => fetchWallet(email),
    initialData: initial,
    // An attempt asks for itself, and so does a tab that has come back.
    ...{ enabled: attempt.canStart, staleTime: Infinity, gcTime: 0, retry: false },
    refetchInterval: ({ state }) => (liveTopUpOf(state.data) ? LIVE_POLL_MS : IDLE_POLL_MS),
  });
  useEndDuringChallenge(email, attempt.phase === "challenge", reopen);

  return {
    wallet,
    attempt,
    liveAmount,
    liveElsewhere: attempt.canStart ? liveTopUpOf(wallet) : null,
    ...useFinishedTopUp(wallet, attempt),
    topUp: (amount: number) =>
      attempt.startWithCard(SUBJECT, email, (confirmationToken) => ({
        amount,
        expectedCurrency: wallet.currency,
        confirmationToken,
      })),
  };
}

/** An open challenge asks the server nothing, and would outlast a top-up that has ended elsewhere. */
function useEndDuringChallenge(email: string, isOpen: boolean, onEnd: (latest: Wallet) => void) {
  const end = useEffectEvent(onEnd);
  useEffect(() => {
    if (!isOpen) return;
    let isWanted = true;
    const timer = setInterval(async () => {
      const latest = await fetchWallet(email).catch(() => undefined);
      if (isWanted && latest && !liveTopUpOf(latest)) end(latest);
    }, LIVE_POLL_MS);
    return () => {
      isWanted = false;
      clearInterval(timer);
    };
  }, [email, isOpen]);
}

export type WalletState = ReturnType<typeof useWallet>;
