import { isFinalAnswer } from "@/lib/protocol";
import { headersFor } from "../runtime/http";
import { BASE_PATH, type Route } from "./routes";

const POLL_SECONDS = 1;

/** A header with anything but ASCII would throw, after the effect and at every replay. */
const percentEncode = (text: string) => encodeURI(text.toWellFormed());

/** The status of a route's answer once that is final. */
export function finalStatusOf({ meta, output }: Route): 200 | 201 | 204 {
  if (output?.def.type === "void") return 204;
  return meta.isCreation ? 201 : 200;
}

/** Made from the procedure's output alone, so a replay repeats the status and `Location` too. */
export function successResponse(route: Route, output: unknown): Response {
  const headers = headersFor(undefined);
  const location = route.meta.locationOf?.(output as never);
  if (location)
    headers.set("Location", `${BASE_PATH}${location}`.replace(/[^!-~]+/g, percentEncode));
  // A query only reports on something, such as a pending order, and is itself complete.
  if (route.type === "mutation" && !isFinalAnswer(output)) {
    headers.set("Retry-After", String(POLL_SECONDS));
    return Response.json(output, { status: 202, headers });
  }
  const status = finalStatusOf(route);
  return status === 204
    ? new Response(null, { status, headers })
    : Response.json(output, { status, headers });
}
