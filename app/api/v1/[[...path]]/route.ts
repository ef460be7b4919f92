import { createRestApi } from "@/server/rest/http";
import { route } from "@/server/services";
import { appRouter } from "@/server/trpc/router";

const handle = route(createRestApi(appRouter));

// Every method, so that a wrong one is answered with a problem and not with Next's empty 405.
export {
  handle as DELETE,
  handle as GET,
  handle as OPTIONS,
  handle as PATCH,
  handle as POST,
  handle as PUT,
};
