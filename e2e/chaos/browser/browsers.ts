import { loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { DEFAULT_TIMINGS } from "@payonce/trpc/attempt";
import { createTRPCClient, httpLink, type TRPCClient } from "@trpc/client";
import { SAVED_USAGE } from "@/lib/payment-methods";
import type { AppRouter } from "@/server/trpc/router";
import type { Exchange } from "../faults/network";
import type { Means, Menu } from "../means";
import { namesOf, type Random } from "../random";
import type { Surroundings } from "../workload";
import { createBank } from "./bank";
import { answerChallenges, type Challenge, REACTION_SHARES } from "./challenge";
import { createHeadStarts } from "./head-starts";
import type { Testimony } from "./testimony";

export const TIMINGS = {
  ...DEFAULT_TIMINGS,
  tryTimeoutMs: 4_000,
  firstBackoffMs: 100,
  maxBackoffMs: 1_000,
  maxRetryAfterMs: 300,
};

export const inTime = () => ({ signal: AbortSignal.timeout(TIMINGS.tryTimeoutMs) });

/** Far longer than any outage in a run, so someone who waits this long is stuck. */
const PATIENCE_MS = 120_000;

/** What one person's tabs share. */
export interface Browser {
  api: TRPCClient<AppRouter>;
  fetch(path: string, init?: RequestInit): Promise<Response>;
  random: Random;
  testimony: Testimony;
  /** Aborts when the person leaves, which closes every tab. */
  signal: AbortSignal;
  leave(): void;
  lastHeard(): string;
  menu: Menu;
  /** The fields of a request that say what pays. */
  present(means: Means): { confirmationToken?: string; savesMethod?: true; savedMethodId?: string };
  giveHeadStart: ReturnType<typeof createHeadStarts>;
  challenge: Challenge;
}

interface Person {
  description: string;
  testimony: Testimony;
  /** Without one, a new guest. */
  cookie?: string;
}

export type Browsers = ReturnType<typeof createBrowsers>;

export function createBrowsers(surroundings: Surroundings) {
  const { tally, network, shop, menu } = surroundings;
  const bank = createBank(surroundings);
  const giveHeadStart = createHeadStarts(surroundings);
  const countReaction = tally.declare("At 3-D Secure", namesOf(REACTION_SHARES));
  const drawReaction = surroundings.random.fork("reactions").deck(REACTION_SHARES);
  const meansByToken = new Map<string | null, string>();
  const stuck: string[] = [];
  const signedOut = new Set<string>();
  let opened = 0;

  function react() {
    const reaction = drawReaction();
    countReaction(reaction);
    return reaction;
  }

  function tokenize(name: string, setupFutureUsage?: typeof SAVED_USAGE): string {
    const token = shop.simulator.createToken(name, { setupFutureUsage });
    meansByToken.set(token, name);
    return token;
  }

  const present: Browser["present"] = (means) => {
    if (typeof means === "string") return { confirmationToken: tokenize(means) };
    if ("savedMethodId" in means) return means;
    return { confirmationToken: tokenize(means.save, SAVED_USAGE), savesMethod: true };
  };

  function open({ description, testimony, cookie }: Person): Browser {
    const closing = new AbortController();
    const leave = () => closing.abort();
    const random = surroundings.random.fork(description);
    function onSessionLost(): void {
      signedOut.add(description);
      leave();
    }
    let last: Exchange | undefined;
    function overhear(exchange: Exchange): void {
      last = exchange;
      testimony.overhear(exchange);
    }
    const fetch = network.connect(opened++, { ...testimony, overhear, onSessionLost }, cookie);
    const link = httpLink({ url: "/api/trpc", fetch: (url, init) => fetch(String(url), init) });
    return {
      ...{ fetch, random, testimony, menu, present, giveHeadStart, leave },
      api: createTRPCClient<AppRouter>({ links: [link] }),
      signal: closing.signal,
      lastHeard: () =>
        last ? `${last.path} ${last.requestBody}: ${last.status} ${last.text}` : "nothing",
      challenge: answerChallenges(surroundings, {
        random,
        react,
        leave,
        visitBank: (intentId) => bank.visit({ fetch, random, leave }, intentId),
      }),
    };
  }

  /** Undefined if the person left before the end. */
  async function visit<Result>(person: Person, act: (browser: Browser) => Promise<Result>) {
    const browser = open(person);
    const patience = setTimeout(() => {
      const who = `${person.description}, at ${new Date().toISOString()}`;
      stuck.push(`${who}, with a load of ${loadavg()[0]}, last heard ${browser.lastHeard()}`);
      browser.leave();
    }, PATIENCE_MS);
    try {
      return await act(browser);
    } catch (error) {
      if (!browser.signal.aborted) throw error;
      return undefined;
    } finally {
      clearTimeout(patience);
      browser.leave();
    }
  }

  return { visit, bank, meansByToken, stuck, signedOut };
}

/** Repeats a request that needs no key until it gets through, or the person leaves. */
export async function insist<Result>(
  { signal }: Browser,
  request: (options: { signal: AbortSignal }) => Promise<Result>,
): Promise<Result> {
  for (;;) {
    try {
      return await request(inTime());
    } catch {
      await sleep(TIMINGS.firstBackoffMs, undefined, { signal });
    }
  }
}
