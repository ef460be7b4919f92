import { isTRPCClientError } from "@trpc/client";
import { useState } from "react";
import { api, type Cart } from "@/app/_lib/api";
import { creditToUse } from "@/lib/money";

/** How much of a cart is paid with store credit. `initialBalance` is null for a guest. */
export function useCredit({ total, currency }: Cart, initialBalance: number | null) {
  const [balance, setBalance] = useState(initialBalance ?? 0);
  const [isChosen, choose] = useState(false);
  // A live payment's credit has already left the balance, and another tab may have chosen it.
  const [live, setLive] = useState<number | null>(null);
  const offered = live || creditToUse(balance, total, currency);

  async function refresh({ payment }: Cart, signal: AbortSignal) {
    if (initialBalance === null) return;
    const [wallet, order] = await Promise.all([
      api.wallet.get.query(undefined, { signal }).catch(nullIfSignedOut),
      payment?.status === "pending"
        ? api.orders.get.query({ orderId: payment.orderId }, { signal })
        : null,
    ]);
    setBalance(wallet?.balance ?? 0);
    setLive(order?.creditAmount ?? null);
  }

  return { balance, offered, amount: live ?? (isChosen ? offered : 0), choose, setLive, refresh };
}

/** Someone who has signed out since can still pay by card. */
function nullIfSignedOut(error: unknown): null {
  if (isTRPCClientError(error) && error.data?.code === "UNAUTHORIZED") return null;
  throw error;
}
