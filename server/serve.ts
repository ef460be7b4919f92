import { randomUUID } from "node:crypto";
import { after } from "next/server";
import { withLogFields } from "./log";
import { getServices, type Services } from "./services";

/** Makes a route handler of something that can move money. */
export function route(handle: (services: Services, request: Request) => Promise<Response>) {
  return async (request: Request): Promise<Response> => {
    const services = await getServices();
    const given = request.headers.get("x-request-id");
    const requestId = given && /^[\w.:-]{1,100}$/.test(given) ? given : randomUUID();
    const work = withLogFields({ requestId }, () => handle(services, request));
    // Now and at the end, since the reconciler can pause during a long request.
    services.wakeReconciler?.();
    // On SIGTERM Next waits only for clients that are still connected, unless it is given the work.
    after(work.finally(services.wakeReconciler).finally(services.timeline.flushed));
    const response = await work;
    response.headers.set("X-Request-Id", requestId);
    return response;
  };
}
