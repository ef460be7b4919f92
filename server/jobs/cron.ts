import { createHash, timingSafeEqual } from "node:crypto";
import type { Services } from "../services";
import { createReconciler } from "./reconciler";

const digest = (text: string) => createHash("sha256").update(text).digest();

export async function serveReconcilerPass(services: Services, request: Request): Promise<Response> {
  const { cronSecret } = services.config.reconciler;
  const given = request.headers.get("authorization") ?? "";
  if (!cronSecret || !timingSafeEqual(digest(given), digest(`Bearer ${cronSecret}`))) {
    return new Response("Send CRON_SECRET as a bearer token.", { status: 401 });
  }
  try {
    await createReconciler(services).pass();
    return Response.json({ status: "done" });
  } catch (err) {
    services.log.error({ err }, "A reconciler pass failed");
    return Response.json({ status: "failed" }, { status: 503 });
  }
}
