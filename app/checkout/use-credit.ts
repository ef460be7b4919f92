import { useState } from "react";
import { api, isUnauthorized } from "@/app/_lib/client";
import { creditToUse } from "@/lib/money";

/** A priced cart, or a live payment's order, which has the credit that it took. */
type Bill = { total: number; currency: string; creditAmount?: number };

/** The customer's store credit, and its share of a bill. `initialBalance` is null for a guest. */
export function useCredit(initialBalance: number | null, isChosen: boolean) {
  const [balance, setBalance] = useState(initialBalance ?? 0);
  // After a reload, the request that is being resent has credit that has left the balance.
  const [sent, setSent] = useState<number | null>(null);

  async function fetchBalance(signal: AbortSignal): Promise<number> {
    if (initialBalance === null) return 0;
    const wallet = await api.wallet.get.query(undefined, { signal }).catch(nullIfSignedOut);
    return wallet?.balance ?? 0;
  }

  function showBalance(latest: number) {
    setSent(null);
    setBalance(latest);
  }

  function shareOf({ total, currency, creditAmount }: Bill) {
    // A live payment's credit has already left the balance, and another tab may have chosen it.
    const live = creditAmount ?? sent;
    const offered = live || creditToUse(balance, total, currency);
    return { offered, amount: live ?? (isChosen ? offered : 0) };
  }

  return { balance, setSent, fetchBalance, showBalance, shareOf };
}

export type Credit = ReturnType<typeof useCredit>;

/** Someone who has signed out since can still pay by card. */
function nullIfSignedOut(error: unknown): null {
  if (isUnauthorized(error)) return null;
  throw error;
}
