/** Liveness: the process answers. It asks nothing of the database, and so lets that sleep. */
export function GET(): Response {
  return Response.json({ status: "alive" }, { headers: { "Cache-Control": "no-store" } });
}
