import { route } from "@/server/services";
import { serveTrpc } from "@/server/trpc/http";
import { appRouter } from "@/server/trpc/router";

const handle = route((services, request) => serveTrpc(appRouter, services, request));

export { handle as GET, handle as POST };
