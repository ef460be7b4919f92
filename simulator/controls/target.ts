import type { Endpoint, Route } from "../api/routes";

/** "*" is every endpoint that takes the secret key. */
export type Target = Endpoint | "*";

export function covers(target: Target, route: Route): boolean {
  return target === "*" ? route.caller === "server" : target === route.endpoint;
}
