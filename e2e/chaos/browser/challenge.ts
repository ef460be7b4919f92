import { setTimeout as sleep } from "node:timers/promises";
import type { Answer, Environment } from "@payonce/trpc/attempt";
import type { Random } from "../random";
import type { Surroundings } from "../workload";

const MAX_THINKING_MS = 300;

export const REACTION_SHARES = {
  passes: 3,
  fails: 2,
  closes: 1,
  "walks away": 1,
  "passes and walks away": 1,
  "passes and walks away, webhooks lost": 1,
  "fails and walks away, webhooks lost": 1,
};
export type Reaction = keyof typeof REACTION_SHARES;

export type Challenge = Environment<unknown, Answer & { redirectUrl?: string }>["challenge"];

interface Challenged {
  random: Random;
  react(): Reaction;
  leave(): void;
  visitBank(intentId: string): Promise<"canceled" | "finished">;
}

/** A customer in front of the bank's 3-D Secure dialog, or sent to its page. */
export function answerChallenges(
  { shop, webhooks }: Surroundings,
  { random, react, leave, visitBank }: Challenged,
): Challenge {
  return async (clientSecret, signal, { redirectUrl }) => {
    await sleep(random.between(0, MAX_THINKING_MS), undefined, { signal });
    const intentId = clientSecret.replace(/_secret_.*/, "");
    if (redirectUrl) return visitBank(intentId);
    const reaction = react();
    if (reaction === "closes") return "canceled";
    if (reaction.endsWith("webhooks lost")) webhooks.silence(intentId);
    if (reaction.includes("walks away")) leave();
    // Throws if another tab has ended the challenge. The runner then asks the server, as it should.
    if (reaction.startsWith("passes")) shop.simulator.completeChallenge(intentId, "pass");
    if (reaction.startsWith("fails")) shop.simulator.completeChallenge(intentId, "fail");
    return "finished";
  };
}
