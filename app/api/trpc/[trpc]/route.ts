import { after } from "next/server";
import { getServices } from "@/server/services";
import { serveTrpc } from "@/server/trpc/http";
import { appRouter } from "@/server/trpc/router";

async function handle(request: Request): Promise<Response> {
  const response = serveTrpc(appRouter, await getServices(), request);
  // On SIGTERM Next waits only for clients that are still connected, unless it is given the work.
  after(response);
  return response;
}

export { handle as GET, handle as POST };
