import { createVisitor, type Visitor } from "../auth/visitor";
import type { Services } from "../services";

export interface Context {
  services: Services;
  visitor: Visitor;
  /** The shop's address, as this customer reaches it. */
  origin: string;
  /** Absent while a page renders. */
  responseHeaders?: Headers;
}

export function originOf({ config }: Services, requestHeaders: Headers): string {
  const protocol = requestHeaders.get("x-forwarded-proto") ?? "http";
  return config.appUrl ?? `${protocol}://${requestHeaders.get("host")}`;
}

export function createContext(
  services: Services,
  requestHeaders: Headers,
  responseHeaders?: Headers,
): Context {
  return {
    services,
    visitor: createVisitor(services, requestHeaders, responseHeaders),
    origin: originOf(services, requestHeaders),
    responseHeaders,
  };
}
