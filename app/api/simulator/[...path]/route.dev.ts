import { SIMULATOR_RELAY_PATH } from "@/server/runtime/config";
import { getServices } from "@/server/services";

const CARD_FORM_PATHS = ["v1/confirmation_tokens", "v1/3ds/retrieve", "v1/3ds/complete"];

/** Lets a phone reach the simulator that `next dev` started, which listens only on loopback. */
export async function POST(request: Request, { params }: { params: Promise<{ path: string[] }> }) {
  const { cardForm, stripe } = (await getServices()).config;
  const path = (await params).path.join("/");
  const isInUse = cardForm.kind === "test" && cardForm.apiUrl === SIMULATOR_RELAY_PATH;
  if (!isInUse || !CARD_FORM_PATHS.includes(path)) return new Response(null, { status: 404 });

  const reply = await fetch(`${stripe.apiUrl}/${path}`, {
    method: "POST",
    headers: {
      Authorization: `Bearer ${stripe.publishableKey}`,
      "Content-Type": "application/x-www-form-urlencoded",
    },
    body: await request.text(),
  });
  return Response.json(await reply.json(), { status: reply.status });
}
