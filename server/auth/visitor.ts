import { unavailable } from "../refusal";
import type { Runtime } from "../runtime";
import { createSharing } from "../share-in-flight";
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

interface Identity<Found> {
  customer: Found;
  cookies: string[];
}

export function createVisitors({ db, config }: Runtime, auth: Auth, limits: RateLimits) {
  const share = createSharing<Identity<Customer | undefined>>();

  async function readSession(cookie: string, canSetCookies: boolean) {
    const { headers, response } = await auth.api
      .getSession({
        headers: new Headers({ cookie }),
        query: { disableRefresh: !canSetCookies },
        returnHeaders: true,
      })
      .catch(() => {
        // better-auth logs the cause and hides it. It reads nothing but the database.
        throw unavailable();
      });
    // Its order to clear an ended cookie is not passed on: a late reply would clear a newer one.
    if (!response) return { customer: undefined, cookies: [] };
    return { customer: await customerOf(db, response.user), cookies: headers.getSetCookie() };
  }

  async function startGuest(clientHash: string): Promise<Identity<Customer>> {
    await limits.guests(clientHash);
    const { headers, response } = await auth.api.signInAnonymous({ returnHeaders: true });
    const customer = await customerOf(db, { ...response.user, isAnonymous: true });
    return { customer, cookies: headers.getSetCookie() };
  }

  /** `responseHeaders` is absent while a page renders, when no cookie can be set. */
  return function visitorOf(requestHeaders: Headers, responseHeaders?: Headers): Visitor {
    const cookie = requestHeaders.get("cookie");
    const clientHash = () => clientHashOf(requestHeaders, config);
    let lookup: Promise<Customer | undefined> | undefined;

    function adopt<Found>({ customer, cookies }: Identity<Found>): Found {
      for (const value of cookies) responseHeaders?.append("set-cookie", value);
      return customer;
    }

    async function findCustomer() {
      if (!cookie) return undefined;
      // A burst of duplicates costs one look-up. Nothing is cached, so a sign-out counts at once.
      const canSetCookies = responseHeaders !== undefined;
      lookup ??= share(`${canSetCookies} ${cookie}`, () =>
        readSession(cookie, canSetCookies),
      ).result.then(adopt);
      return lookup;
    }

    return {
      clientHash,
      findCustomer,
      ensureCustomer: async () => (await findCustomer()) ?? adopt(await startGuest(clientHash())),
    };
  };
}
