import { setTimeout as sleep } from "node:timers/promises";
import { DEFAULT_TIMINGS } from "@payonce/trpc/attempt";
import { createTRPCClient, httpLink } from "@trpc/client";
import type { api } from "@/app/_lib/client";
import type { AppRouter } from "@/server/trpc/router";
import type { Exchange } from "../faults/network";
import { namesOf, type Random } from "../random";
import type { Surroundings } from "../workload";
import { answerChallenges, type Challenge, REACTION_SHARES } from "./challenge";
import type { Testimony } from "./testimony";

export const TIMINGS = {
  ...DEFAULT_TIMINGS,
  tryTimeoutMs: 4_000,
  firstBackoffMs: 100,
  maxBackoffMs: 1_000,
  maxRetryAfterMs: 300,
};

/** Far longer than any outage in a run, so someone who waits this long is stuck. */
const PATIENCE_MS = 120_000;

/** What one person's tabs share. */
export interface Browser {
  api: typeof api;
  fetch(path: string, init?: RequestInit): Promise<Response>;
  random: Random;
  testimony: Testimony;
  /** Aborts when the person leaves, which closes every tab. */
  signal: AbortSignal;
  leave(): void;
  lastHeard(): string;
  tokenize(card: string): string;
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
  const { tally, network, shop } = surroundings;
  const countReaction = tally.declare("At 3-D Secure", namesOf(REACTION_SHARES));
  const drawReaction = surroundings.random.fork("reactions").deck(REACTION_SHARES);
  const cardsByToken = new Map<string | null, string>();
  const stuck: string[] = [];
  const signedOut = new Set<string>();
  let opened = 0;

  function react() {
    const reaction = drawReaction();
    countReaction(reaction);
    return reaction;
  }

  function tokenize(card: string): string {
    const token = shop.simulator.createToken(card);
    cardsByToken.set(token, card);
    return token;
  }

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
      ...{ fetch, random, testimony, tokenize, leave },
      api: createTRPCClient<AppRouter>({ links: [link] }),
      signal: closing.signal,
      lastHeard: () => (last ? `${last.path}: ${last.status} ${last.text}` : "nothing"),
      challenge: answerChallenges(surroundings, { random, react, leave }),
    };
  }

  /** Undefined if the person left before the end. */
  async function visit<Result>(person: Person, act: (browser: Browser) => Promise<Result>) {
    const browser = open(person);
    const patience = setTimeout(() => {
      stuck.push(`${person.description}, last heard ${browser.lastHeard()}`);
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

  return { visit, cardsByToken, stuck, signedOut };
}

/** Repeats a request that needs no key until it gets through, or the person leaves. */
export async function insist<Result>(
  { signal }: Browser,
  request: (options: { signal: AbortSignal }) => Promise<Result>,
): Promise<Result> {
  for (;;) {
    try {
      return await request({ signal: AbortSignal.timeout(TIMINGS.tryTimeoutMs) });
    } catch {
      await sleep(TIMINGS.firstBackoffMs, undefined, { signal });
    }
  }
}
