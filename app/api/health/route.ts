import { isReachable } from "@/server/db/health";
import { getServices } from "@/server/services";

export async function GET(): Promise<Response> {
  const isReady = await isReachable((await getServices()).db);
  return Response.json(
    { status: isReady ? "ready" : "database_unreachable" },
    { status: isReady ? 200 : 503, headers: { "Cache-Control": "no-store" } },
  );
}
