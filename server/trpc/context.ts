import { ACCOUNT_HEADER } from "@/lib/protocol";
import { localeOf, originOf } from "../runtime/http";
import type { Services } from "../services";

export type Context = ReturnType<typeof createContext>;

export function createContext(
  services: Services,
  requestHeaders: Headers,
  responseHeaders?: Headers,
) {
  return {
    services,
    visitor: services.visitorOf(requestHeaders, responseHeaders),
    /** The shop's address, as this customer reaches it. */
    origin: originOf(services.config, requestHeaders),
    /** From `ACCOUNT_HEADER`, still encoded. */
    expectedAccount: requestHeaders.get(ACCOUNT_HEADER),
    locale: localeOf(requestHeaders),
    requestHeaders,
    /** Absent while a page renders. */
    responseHeaders,
  };
}
