import { useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import type { Wallet } from "@/app/_lib/api";

/** The order of the last top-up that the customer has answered, in any tab. */
const ACKNOWLEDGED = "payonce:acknowledged-top-up";

interface Outcome {
  orderId: string | null;
  status: string;
  method?: string | null;
}

interface Attempt {
  answer: Outcome | null;
  canStart: boolean;
  isBusy: boolean;
  reset(): void;
}

/**
 * A top-up that has just been paid or accepted, here or elsewhere. It is shown in the form's place, so that
 * nobody makes it twice, until the customer answers it or credit leaves the wallet again.
 */
export function useFinishedTopUp({ topUp, entries }: Wallet, attempt: Attempt) {
  const [own, setOwn] = useState<Outcome | null>(null);
  // A debit can still fail, so its answer stands only until the wallet has been read again.
  if (own?.status === "processing" && attempt.canStart) setOwn(null);
  const { answer } = attempt;
  const onSuccess = useEffectEvent((outcome: Outcome) => {
    setOwn(outcome);
    // Its look-up fetches the new balance, and keeps trying until it has.
    attempt.reset();
  });
  useEffect(() => {
    if (answer) onSuccess(answer);
  }, [answer]);

  const [seenOrderIds, setSeenOrderIds] = useState<string[]>([]);
  useLayoutEffect(() => setSeenOrderIds(loadAcknowledged()), []);

  function isOvertaken(orderId: string): boolean {
    const at = entries.findIndex((it) => it.orderId === orderId && it.kind === "top_up");
    return at > 0 && entries.slice(0, at).some((newer) => newer.amount < 0);
  }

  const outcomes = [answer, own, topUp?.status === "pending" ? null : topUp];
  const news = outcomes
    .map((it) => it?.orderId)
    .filter(
      (id): id is string =>
        typeof id === "string" && !seenOrderIds.includes(id) && !isOvertaken(id),
    );
  const acknowledge = () => saveAcknowledged(news);

  return {
    finishedOrderId: attempt.isBusy ? undefined : news[0],
    /** Set if that top-up is a debit whose money has not arrived. */
    awaitedDebit: outcomes.findLast((it) => it?.orderId === news[0] && it?.status === "processing"),
    acknowledge,
    offerAnother() {
      acknowledge();
      setSeenOrderIds([...seenOrderIds, ...news]);
    },
  };
}

// Where storage is blocked, the top-up is only shown once more.

function loadAcknowledged(): string[] {
  try {
    return localStorage.getItem(ACKNOWLEDGED)?.split(" ") ?? [];
  } catch {
    return [];
  }
}

function saveAcknowledged(orderIds: string[]): void {
  try {
    localStorage.setItem(ACKNOWLEDGED, orderIds.join(" "));
  } catch {
    // This page still remembers it.
  }
}
