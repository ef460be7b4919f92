import { withTimeout } from "@payonce/trpc/attempt";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useEffect, useEffectEvent, useState } from "react";
import { useCardPayment } from "@/app/_hooks/use-card-payment";
import type { Inputs, Wallet } from "@/app/_lib/api";
import { api, asAccount, isUnauthorized } from "@/app/_lib/client";
import { useFinishedTopUp } from "./use-finished-top-up";

type Input = Omit<Inputs["wallet"]["topUp"], "idempotencyKey">;

/** Constant, since a top-up, unlike a cart, cannot be edited in another tab. */
const SUBJECT = "top-up";

const LIVE_POLL_MS = 2000;
/** For a top-up or a refund that begins elsewhere. A hidden tab does not poll. */
const IDLE_POLL_MS = 5000;

/** With a timeout, since polling waits for the request in flight. */
export const fetchWallet = (email: string, cursor?: number, signal = withTimeout().signal) =>
  api.wallet.get.query({ cursor }, asAccount(email, signal));

const liveTopUpOf = (wallet?: Wallet) =>
  wallet?.topUp?.status === "pending" ? wallet.topUp : null;

export function useWallet(email: string, initial: Wallet, reopen: (latest: Wallet) => void) {
  const queryClient = useQueryClient();
  const queryKey = ["wallet", email];
  // After a reload or in a new tab, the amount under way is not the one in the field.
  const [liveAmount, setLiveAmount] = useState<number | null>(null);

  const [isSignedOut, setIsSignedOut] = useState(false);

  async function readWallet(signal?: AbortSignal) {
    try {
      const latest = await fetchWallet(email, undefined, signal);
      setIsSignedOut(false);
      return latest;
    } catch (error) {
      if (isUnauthorized(error)) setIsSignedOut(true);
      throw error;
    }
  }

  const attempt = useCardPayment<Input>({
    name: `top-up:${email}`,
    async lookUp(signal) {
      const latest = await readWallet(signal);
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
    queryFn: () => readWallet(),
    initialData: initial,
    // The attempt's look-up reads it after a top-up, and when the tab comes back.
    ...{ enabled: attempt.canStart, staleTime: Infinity, gcTime: 0, retry: false },
    refetchInterval: ({ state }) => (liveTopUpOf(state.data) ? LIVE_POLL_MS : IDLE_POLL_MS),
  });
  useEndDuringChallenge(email, attempt.phase === "challenge", reopen);

  // The server leads to sign-in, or renders the new account's wallet. A running top-up must stay.
  const router = useRouter();
  const mustLeave = isSignedOut && !attempt.isBusy;
  useEffect(() => {
    if (!mustLeave) return;
    void queryClient.invalidateQueries({ queryKey: ["account"] });
    router.refresh();
  }, [mustLeave, queryClient, router]);

  return {
    email,
    wallet,
    isSignedOut: isSignedOut || attempt.phase === "signed-out",
    attempt,
    liveAmount,
    liveElsewhere: attempt.canStart ? liveTopUpOf(wallet) : null,
    ...useFinishedTopUp(wallet, attempt),
    topUp: (amount: number) =>
      attempt.startWithCard(SUBJECT, email, (means) => ({
        amount,
        expectedCurrency: wallet.currency,
        ...means,
      })),
  };
}

/** The attempt sends nothing while a challenge is open, so it would miss a top-up ending in another tab. */
function useEndDuringChallenge(email: string, isOpen: boolean, onEnd: (latest: Wallet) => void) {
  const { data } = useQuery({
    // With `isOpen`, so that a reply from one challenge is not kept for the next.
    queryKey: ["wallet-in-challenge", email, isOpen],
    queryFn: () => fetchWallet(email),
    ...{ enabled: isOpen, gcTime: 0, retry: false },
    ...{ refetchInterval: LIVE_POLL_MS, refetchIntervalInBackground: true },
  });
  const end = useEffectEvent(onEnd);
  useEffect(() => {
    if (data && !liveTopUpOf(data)) end(data);
  }, [data]);
}

export type WalletState = ReturnType<typeof useWallet>;
