import { useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import type { Wallet } from "@/app/_lib/api";

/** The order of the last top-up that the customer has answered, in any tab. */
const ACKNOWLEDGED = "payonce:acknowledged-top-up";

interface Attempt {
  answer: { orderId: string | null } | null;
  isBusy: boolean;
  reset(): void;
}

/**
 * A top-up that has just gone through, here or elsewhere. It is shown in the form's place, so that
 * nobody makes it twice, until the customer answers it or credit leaves the wallet again.
 */
export function useFinishedTopUp({ topUp, entries }: Wallet, attempt: Attempt) {
  const [ownOrderId, setOwnOrderId] = useState<string | null>(null);
  const answeredOrderId = attempt.answer?.orderId;
  const onSuccess = useEffectEvent((orderId: string) => {
    setOwnOrderId(orderId);
    // Its look-up fetches the new balance, and keeps trying until it has.
    attempt.reset();
  });
  useEffect(() => {
    if (answeredOrderId) onSuccess(answeredOrderId);
  }, [answeredOrderId]);

  const [seenOrderIds, setSeenOrderIds] = useState<string[]>([]);
  useLayoutEffect(() => setSeenOrderIds(loadAcknowledged()), []);

  function isOvertaken(orderId: string): boolean {
    const at = entries.findIndex((it) => it.orderId === orderId && it.kind === "top_up");
    return at > 0 && entries.slice(0, at).some((newer) => newer.amount < 0);
  }

  const latestOrderId = topUp?.status === "succeeded" ? topUp.orderId : null;
  const news = [answeredOrderId, ownOrderId, latestOrderId].filter(
    (id): id is string => typeof id === "string" && !seenOrderIds.includes(id) && !isOvertaken(id),
  );
  const acknowledge = () => saveAcknowledged(news);

  return {
    finishedOrderId: attempt.isBusy ? undefined : news[0],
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
