import type { AttemptState, Failure, Phase } from "@/lib/attempt/types";

export interface AttemptNotice {
  tone: "waiting" | "problem";
  title: string;
  detail: string;
}

const NOT_CHARGED = "You have not been charged.";
const CONFIRMING = "We're confirming your payment";

const WAITING: Partial<Record<Phase, [title: string, detail: string]>> = {
  retrying: [
    CONFIRMING,
    "The connection is having trouble, so we're retrying. You won't be charged twice, even if you reload.",
  ],
  confirming: [CONFIRMING, "This can take a moment. There is no need to pay again."],
  challenge: ["Waiting for your bank", "Your bank wants to check that it's you."],
  canceling: ["Canceling your payment", "We're making sure that it hasn't already gone through."],
  "signed-out": [
    "Sign in to see how your payment ended",
    "This browser is no longer signed in. We'll carry on as soon as it is. Please don't pay again.",
  ],
};

function describeFailure({ kind, message }: Failure, isOnline: boolean): AttemptNotice {
  const problem = (title: string, detail: string) => ({ tone: "problem" as const, title, detail });
  if (kind === "canceled") {
    return problem("Your payment was canceled", `${NOT_CHARGED} You can use another card.`);
  }
  if (kind === "refused") return problem("Your payment didn't go through", message ?? NOT_CHARGED);
  const cause = isOnline ? "We couldn't send your card details." : "You're offline.";
  return problem("Your payment hasn't started", `${message ?? cause} ${NOT_CHARGED}`);
}

/** Plain words for a state. Being offline changes only the words, as browsers often misreport it. */
export function describeAttempt(
  { phase, key, failure }: AttemptState<unknown>,
  isOnline: boolean,
): AttemptNotice | null {
  if (phase === "succeeded" || phase === "preparing") return null;
  if (!isOnline && key !== null) {
    const detail = "We'll confirm your payment as soon as you're back. You won't be charged twice.";
    return { tone: "waiting", title: "You're offline", detail };
  }
  const waiting = WAITING[phase];
  if (waiting) return { tone: "waiting", title: waiting[0], detail: waiting[1] };
  if (failure) return describeFailure(failure, isOnline);
  if (!isOnline) return { tone: "problem", title: "You're offline", detail: "Reconnect to pay." };
  if (phase !== "unreachable") return null;
  const detail = "You can pay once we've checked that no payment is already under way.";
  return { tone: "waiting", title: "We're trying to reach the shop", detail };
}
