import { getServices } from "@/server/services";

/** Readiness: the database takes writes. */
export async function GET(): Promise<Response> {
  const { checkReadiness, wakeReconciler } = await getServices();
  // This keeps the database awake anyway, so the instance may as well watch for a dead one's work.
  wakeReconciler?.();
  const status = await checkReadiness();
  return Response.json(
    { status },
    { status: status === "ready" ? 200 : 503, headers: { "Cache-Control": "no-store" } },
  );
}
