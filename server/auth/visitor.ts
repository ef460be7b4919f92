import { eq } from "drizzle-orm";
import { unavailable } from "../refusal";
import { createSharing } from "../runtime/concurrency";
import type { Runtime } from "../runtime/runtime";
import { bearerTokenOf, invalidToken, TOKEN_HEADER } from "./bearer";
import type { Auth } from "./better-auth";
import { type Customer, customerOf } from "./customers";
import { isFromOwnMachine } from "./own-machine";
import { findParkedCookie } from "./parked-guest";
import { clientHashOf, type RateLimits } from "./rate-limit";
import { sessions } from "./schema";
import { DEMO_EMAIL } from "./staff";

/** Whoever sent one request: the holder of its bearer token, or else of its cookie. */
export type Visitor = ReturnType<ReturnType<typeof createVisitors>>;

interface Identity {
  customer: Customer;
  /** better-auth's answer, with the cookie and the token if they are new or renewed. */
  headers: Headers;
}

type Session = Identity & { id: string };

export function createVisitors({ db, config }: Runtime, auth: Auth, limits: RateLimits) {
  const share = createSharing<Session | undefined>();

  async function readSession(credential: [string, string], canRenew: boolean) {
    const { headers, response } = await auth.api
      .getSession({
        headers: new Headers([credential]),
        query: { disableRefresh: !canRenew },
        returnHeaders: true,
      })
      .catch(() => {
        // better-auth logs the cause and hides it. It reads nothing but the database.
        throw unavailable();
      });
    // Its order to clear an ended cookie is not passed on: a late reply would clear a newer one.
    if (!response) return undefined;
    return { id: response.session.id, customer: await customerOf(db, response.user), headers };
  }

  /** While the demo's console is open, this browser still has its guest's orders, keys and cart. */
  async function withParkedGuest(session: Session, requestHeaders: Headers): Promise<Session> {
    const { customer } = session;
    if (!config.isDemo || !customer.isStaff) return session;
    const cookie = await findParkedCookie(auth, requestHeaders);
    const guest = cookie && (await readSession(["cookie", cookie], false));
    if (!guest) return session;
    return { ...session, customer: { ...customer, ids: [...customer.ids, ...guest.customer.ids] } };
  }

  async function startGuest(clientHash: string): Promise<Identity> {
    await limits.guests(clientHash);
    const { headers, response } = await auth.api.signInAnonymous({ returnHeaders: true });
    return { customer: await customerOf(db, { ...response.user, isAnonymous: true }), headers };
  }

  /** `responseHeaders` is absent while a page renders, when no cookie can be set. */
  return function visitorOf(requestHeaders: Headers, responseHeaders?: Headers) {
    const token = bearerTokenOf(requestHeaders);
    const credential: [string, string] =
      token === undefined
        ? ["cookie", requestHeaders.get("cookie") ?? ""]
        : ["authorization", `Bearer ${token}`];
    const clientHash = () => clientHashOf(requestHeaders, config);
    let lookup: Promise<Session | undefined> | undefined;

    /** Only the kind that came goes back: the token is the cookie's value, and scripts can read it. */
    function adopt<Found extends Identity>(identity: Found): Found {
      const wanted = token === undefined ? "set-cookie" : TOKEN_HEADER;
      for (const [name, value] of identity.headers) {
        if (name === wanted) responseHeaders?.append(name, value);
      }
      return identity;
    }

    async function lookUp() {
      if (!credential[1]) return undefined;
      // A burst of duplicates costs one look-up. Nothing is cached, so a sign-out counts at once.
      const canRenew = responseHeaders !== undefined;
      const { result } = share(`${canRenew} ${credential}`, () =>
        readSession(credential, canRenew),
      );
      const found = await result;
      // The demo's login took no password, and stays in the database when the demo is over.
      const isBarred = found?.customer.email === DEMO_EMAIL && !isFromOwnMachine(requestHeaders);
      const session = isBarred ? undefined : found;
      if (!session && token !== undefined) throw invalidToken();
      return session && adopt(await withParkedGuest(session, requestHeaders));
    }

    function findSession() {
      lookup ??= lookUp();
      return lookup;
    }

    return {
      clientHash,
      /** Throws a 401 for a bad token. A bad cookie is no customer, as a browser cannot drop it. */
      findCustomer: async () => (await findSession())?.customer,
      /** Starts a guest, and sets the cookie, if there is no customer yet. */
      ensureCustomer: async () =>
        ((await findSession()) ?? adopt(await startGuest(clientHash()))).customer,
      /** Starts a guest whoever is asking, and sets no cookie. */
      async startGuestForToken() {
        const issued = (await startGuest(clientHash())).headers.get(TOKEN_HEADER);
        if (!issued) throw new Error("The bearer plugin gave a new guest no token");
        return issued;
      },
      /** Ends the session, if it has not ended yet. */
      async signOut() {
        const session = await readSession(credential, false);
        if (session) await db.delete(sessions).where(eq(sessions.id, session.id));
      },
    };
  };
}
