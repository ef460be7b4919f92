import { ACCOUNT_HEADER } from "@/lib/protocol";
import type { Visitor } from "../auth/visitor";
import { localeOf, originOf } from "../runtime/http";
import type { Services } from "../services";

export interface Context {
  services: Services;
  visitor: Visitor;
  /** The shop's address, as this customer reaches it. */
  origin: string;
  /** From `ACCOUNT_HEADER`, still encoded. */
  expectedAccount: string | null;
  locale: string;
  requestHeaders: Headers;
  /** Absent while a page renders. */
  responseHeaders?: Headers;
}

export function createContext(
  services: Services,
  requestHeaders: Headers,
  responseHeaders?: Headers,
): Context {
  return {
    services,
    visitor: services.visitorOf(requestHeaders, responseHeaders),
    origin: originOf(services.config, requestHeaders),
    expectedAccount: requestHeaders.get(ACCOUNT_HEADER),
    locale: localeOf(requestHeaders),
    requestHeaders,
    responseHeaders,
  };
}
