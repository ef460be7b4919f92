import { InputError } from "@payonce/trpc/attempt";
import { isTRPCClientError } from "@trpc/client";
import { api, inOneTab } from "./client";

/** Resolves to the customer's id, once the browser is known to have kept their cookie. */
export function startGuest(signal: AbortSignal): Promise<string> {
  return inOneTab(signal, async () => {
    await api.account.startGuest.mutate(undefined, { signal }).catch((error) => {
      throw isTRPCClientError(error) && error.data ? new InputError(error.message) : error;
    });
    const customerId = await api.account.customerId.query(undefined, { signal });
    if (!customerId) throw new InputError("Allow cookies for this site, and try again.");
    return customerId;
  });
}
