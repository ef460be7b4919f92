import { setTimeout as sleep } from "node:timers/promises";
import { systemClock, withDeadline } from "@payonce/trpc/attempt";
import { cookieHeader, storeCookies } from "../../support/customer";
import { namesOf, type Random } from "../random";
import type { Tally } from "../tally";
import type { Failover, Failovers } from "./failovers";

const FAULTS_PER_HUNDRED = {
  "lost request": 3,
  "lost reply": 4,
  "late request": 3,
  "proxy's 502": 2,
};
/** Long enough for a retry, or a Cancel, to overtake the request. */
const MAX_LATENESS_MS = 3_000;
const MAX_EXCHANGE_MS = 15_000;

export interface Exchange {
  path: string;
  requestBody: string;
  status: number;
  text: string;
  /** The one that may lose what this request committed. */
  failover?: Failover;
}

interface Witness {
  /** Also sees the replies that are then lost. */
  overhear(exchange: Exchange): void;
  noteSent(path: string, requestBody: string, failoversEnded: number): void;
  /** The answer was 401, in a browser whose guest or sign-in a failover may have lost. */
  onSessionLost(): void;
}

export type Network = ReturnType<typeof createNetwork>;

/** The hop from browsers to the servers. Any request may go to any server, even a dead one. */
export function createNetwork(urls: string[], failovers: Failovers, random: Random, tally: Tally) {
  const count = tally.declare("Browser to server", namesOf(FAULTS_PER_HUNDRED));
  const drawFault = random.deck({ ...FAULTS_PER_HUNDRED, none: 88 });
  const lateRequests: Promise<unknown>[] = [];
  let isFaulty = true;

  async function carry(deliver: (signal?: AbortSignal) => Promise<Response>, signal?: AbortSignal) {
    const fault = isFaulty ? drawFault() : "none";
    if (fault === "none") return deliver(signal);
    if (fault === "late request") {
      const arrival = sleep(random.between(0, MAX_LATENESS_MS)).then(() => deliver());
      lateRequests.push(arrival.then(() => count(fault)).catch(() => {}));
    } else {
      if (fault !== "lost request") await deliver(signal);
      count(fault);
    }
    if (fault !== "proxy's 502") throw new TypeError("The connection was reset");
    return new Response("<h1>502 Bad Gateway</h1>", { status: 502 });
  }

  return {
    /** One browser's `fetch`, for paths. */
    connect(browserNumber: number, witness: Witness, cookie = "") {
      const jar = new Map(cookie ? [cookie.split(/=(.*)/, 2) as [string, string]] : []);
      // From the range kept for documentation. It is only ever a header, for the rate limits.
      const address = `2001:db8:${(browserNumber % 0x10000).toString(16)}::1`;
      let isSignedIn = jar.size > 0;
      let mayLoseSession = false;

      return async (path: string, init: RequestInit = {}): Promise<Response> => {
        const headers = new Headers(init.headers);
        headers.set("x-forwarded-for", address);
        if (jar.size > 0 && init.credentials !== "omit") headers.set("cookie", cookieHeader(jar));

        const requestBody = String(init.body ?? "");

        async function exchange(signal: AbortSignal) {
          // Each server takes its own address for the shop's.
          const origin = random.pick(urls);
          headers.set("origin", origin);
          const findFailover = failovers.watch();
          const response = await fetch(origin + path, { ...init, headers, signal }).finally(() =>
            witness.noteSent(path, requestBody, failovers.countEnded()),
          );
          const { status } = response;
          const text = await response.text();
          const failover = findFailover();
          witness.overhear({ path, requestBody, status, text, failover });
          isSignedIn ||= path.includes("/sign-in/");
          // An account's cart may be one that a guest brought, and that guest's sign-in be lost.
          const hasAccountsCart = isSignedIn && path.includes("/cart.");
          if (failover && (response.headers.has("set-cookie") || hasAccountsCart))
            mayLoseSession = true;
          if (status === 401 && mayLoseSession) witness.onSessionLost();
          // These are still retrying after the failover, and so ask for what it has lost.
          const isCutOff = browserNumber % 2 === 0 && requestBody.includes("idempotencyKey");
          if (isCutOff && failovers.isLagging()) throw new TypeError("The connection was reset");
          return new Response(text, response);
        }

        // A fetch to a server that is being killed has been seen to outlive its timeout signal.
        const deliver = (signal = new AbortController().signal) =>
          withDeadline({ clock: systemClock, signal, timeoutMs: MAX_EXCHANGE_MS }, exchange);

        const response = await carry(deliver, init.signal ?? undefined);
        storeCookies(jar, response.headers);
        return response;
      };
    },

    async stop(): Promise<void> {
      isFaulty = false;
      await Promise.all(lateRequests);
    },
  };
}
