import type { Failure, Phase } from "@payonce/trpc/attempt";

export interface AttemptNotice {
  tone: "waiting" | "problem";
  title: string;
  detail: string;
  needsSignIn?: true;
  /** Only the reader can find out what happened, and nothing can start until they say they have. */
  needsCheck?: true;
}

const PAYMENT_WORDS = {
  it: "your payment",
  It: "Your payment",
  verb: "pay",
  noEffect: "You have not been charged.",
  onlyOnce: "You won't be charged twice",
  notSent: "We couldn't send your payment details.",
  afterCancel: "You can pay again.",
  cancel: "Cancel and pay another way",
  // A guest who has lost their cookie has nothing to sign in to.
  signedOut:
    "It may have gone through, so look for a receipt in your email before you pay again. If you paid from an account, sign in to it and we'll carry on. To buy something else, open a new tab.",
};

export const WORDS = {
  payment: PAYMENT_WORDS,
  refund: {
    it: "the refund",
    It: "The refund",
    verb: "refund",
    noEffect: "Nothing has been refunded.",
    onlyOnce: "It won't be refunded twice",
    notSent: "We couldn't send it.",
    afterCancel: "You can start again.",
    cancel: "Cancel if it hasn't started",
    signedOut:
      "It may have gone through, so please don't refund again. Sign in and we'll carry on.",
  },
  receipt: {
    it: "the receipt",
    It: "The receipt",
    verb: "send",
    noEffect: "Nothing has been sent.",
    onlyOnce: "It won't be sent twice",
    notSent: "We couldn't send it.",
    afterCancel: "You can start again.",
    cancel: "Stop trying",
    signedOut: "It may have been sent. Sign in and we'll carry on.",
  },
  request: {
    it: "your request",
    It: "Your request",
    verb: "send it",
    noEffect: "Nothing has changed.",
    onlyOnce: "It won't happen twice",
    notSent: "We couldn't send it.",
    afterCancel: "You can start again.",
    cancel: "Stop trying",
    signedOut: "It may have gone through. Sign in to the same account and we'll carry on.",
  },
} satisfies Record<string, typeof PAYMENT_WORDS>;

export type Noun = keyof typeof WORDS;

const waiting = (title: string, detail: string) => ({ tone: "waiting" as const, title, detail });
const problem = (title: string, detail: string) => ({ tone: "problem" as const, title, detail });

function describeWait(phase: Phase, noun: Noun): AttemptNotice | undefined {
  const { it, verb, onlyOnce, signedOut } = WORDS[noun];
  const confirming = `We're confirming ${it}`;
  const notices: Partial<Record<Phase, AttemptNotice>> = {
    retrying: waiting(
      confirming,
      `The connection is having trouble, so we're retrying. ${onlyOnce}, even if you reload.`,
    ),
    confirming: waiting(confirming, `This can take a moment. There is no need to ${verb} again.`),
    challenge: waiting("Waiting for your bank", "Your bank wants to check that it's you."),
    canceling: waiting(`Canceling ${it}`, "We're making sure that it hasn't already gone through."),
    "signed-out": {
      ...waiting(`This browser can no longer see how ${it} ended`, signedOut),
      needsSignIn: true,
    },
  };
  return notices[phase];
}

function describeFailure({ kind, message }: Failure, isOnline: boolean, noun: Noun): AttemptNotice {
  const { It, noEffect, afterCancel, notSent } = WORDS[noun];
  if (kind === "canceled") return problem(`${It} was canceled`, `${noEffect} ${afterCancel}`);
  if (kind === "refused") return problem(`${It} didn't go through`, message ?? noEffect);
  const cause = isOnline ? notSent : "You're offline.";
  return problem(`${It} hasn't started`, `${message ?? cause} ${noEffect}`);
}

/** Plain words for a state. Being offline changes only the words, as browsers often misreport it. */
export function describeAttempt(
  { phase, isBusy, failure }: { phase: Phase; isBusy: boolean; failure: Failure | null },
  isOnline: boolean,
  noun: Noun,
): AttemptNotice | null {
  const { it, verb, onlyOnce } = WORDS[noun];
  if (phase === "succeeded" || phase === "preparing") return null;
  if (phase === "unknown") {
    const advice = `It may have gone through. Please check before you ${verb} again.`;
    return { ...problem(`We couldn't confirm ${it}`, advice), needsCheck: true };
  }
  if (!isOnline && isBusy) {
    return waiting("You're offline", `We'll confirm ${it} as soon as you're back. ${onlyOnce}.`);
  }
  const wait = describeWait(phase, noun);
  if (wait) return wait;
  if (failure) return describeFailure(failure, isOnline, noun);
  if (!isOnline) return problem("You're offline", `Reconnect to ${verb}.`);
  if (phase !== "unreachable") return null;
  const until =
    noun === "payment" ? "we've checked that no payment is already under way" : "it answers";
  const detail = `You can ${verb} once ${until}.`;
  return waiting("We're trying to reach the shop", detail);
}
