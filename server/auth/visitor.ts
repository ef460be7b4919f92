import { eq } from "drizzle-orm";
import type { Config } from "../config";
import type { Database } from "../db/client";
import { onlyRow } from "../db/sql";
import { unavailable } from "../refusal";
import type { Auth } from "./better-auth";
import { clientHashOf } from "./client-address";
import { customers } from "./schema";

/** Whoever sent one request. */
export interface Visitor {
  clientHash(): string;
  findCustomerId(): Promise<string | undefined>;
  /** Starts a guest, and sets the cookie, if there is no customer yet. */
  ensureCustomerId(): Promise<string>;
}

interface VisitorDependencies {
  auth: Auth;
  db: Database;
  config: Config;
  limitGuests(clientHash: string): Promise<void>;
}

/** `responseHeaders` is absent while a page renders, when no cookie can be set. */
export function createVisitor(
  { auth, db, config, limitGuests }: VisitorDependencies,
  requestHeaders: Headers,
  responseHeaders?: Headers,
): Visitor {
  let lookup: Promise<string | undefined> | undefined;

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
    if (!response) return undefined;
    const [customer] = await db
      .select({ id: customers.id })
      .from(customers)
      .where(eq(customers.userId, response.user.id));
    return customer?.id;
  }

  async function startGuest() {
    await limitGuests(clientHash());
    const { headers, response } = await auth.api.signInAnonymous({ returnHeaders: true });
    const customer = onlyRow(
      await db.insert(customers).values({ userId: response.user.id }).returning(),
    );
    forwardCookies(headers);
    return customer.id;
  }

  function findCustomerId() {
    lookup ??= readSession();
    return lookup;
  }

  return {
    clientHash,
    findCustomerId,
    ensureCustomerId: async () => (await findCustomerId()) ?? startGuest(),
  };
}
