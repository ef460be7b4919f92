import type { Config } from "../config";
import type { Database } from "../db/client";
import { unavailable } from "../refusal";
import type { Auth } from "./better-auth";
import { clientHashOf } from "./client-address";
import { type Customer, customerOf } from "./customers";
import type { RateLimits } from "./rate-limit";

/** Whoever sent one request. */
export interface Visitor {
  clientHash(): string;
  findCustomer(): Promise<Customer | undefined>;
  /** Starts a guest, and sets the cookie, if there is no customer yet. */
  ensureCustomer(): Promise<Customer>;
}

interface VisitorDependencies {
  auth: Auth;
  db: Database;
  config: Config;
  limits: RateLimits;
}

/** `responseHeaders` is absent while a page renders, when no cookie can be set. */
export function createVisitor(
  { auth, db, config, limits }: VisitorDependencies,
  requestHeaders: Headers,
  responseHeaders?: Headers,
): Visitor {
  let lookup: Promise<Customer | undefined> | undefined;

  const clientHash = () => clientHashOf(requestHeaders, config);

  function forwardCookies(from: Headers) {
    for (const cookie of from.getSetCookie()) responseHeaders?.append("set-cookie", cookie);
  }

  async function readSession() {
    if (!requestHeaders.has("cookie")) return undefined;
    const { headers, response } = await auth.api
      .getSession({
        headers: requestHeaders,
        query: { disableRefresh: !responseHeaders },
        returnHeaders: true,
      })
      .catch(() => {
        // better-auth logs the cause and hides it. It reads nothing but the database.
        throw unavailable();
      });
    forwardCookies(headers);
    return response ? customerOf(db, response.user) : undefined;
  }

  async function startGuest() {
    await limits.guests(clientHash());
    const { headers, response } = await auth.api.signInAnonymous({ returnHeaders: true });
    forwardCookies(headers);
    return customerOf(db, { ...response.user, isAnonymous: true });
  }

  function findCustomer() {
    lookup ??= readSession();
    return lookup;
  }

  return {
    clientHash,
    findCustomer,
    ensureCustomer: async () => (await findCustomer()) ?? startGuest(),
  };
}
