import { SIMULATOR_RELAY_PATH } from "@/server/runtime/config";
import { getServices } from "@/server/services";

const BROWSER_PATHS = /^(v1\/confirmation_tokens|v1\/3ds\/(retrieve|complete)|bank\/\w+)$/;
/** Not the simulator's CORS header, which would open the relay to every site. */
const PASSED_HEADERS = ["cache-control", "content-security-policy", "content-type", "location"];

/** Lets a phone reach the simulator that `next dev` started, which listens only on loopback. */
async function relay(request: Request, { params }: { params: Promise<{ path: string[] }> }) {
  const { cardForm, stripe } = (await getServices()).config;
  const path = (await params).path.join("/");
  const isInUse = cardForm.kind === "test" && cardForm.apiUrl === SIMULATOR_RELAY_PATH;
  if (!isInUse || !BROWSER_PATHS.test(path)) return new Response(null, { status: 404 });

  const reply = await fetch(`${stripe.apiUrl}/${path}`, {
    method: request.method,
    headers: {
      Authorization: `Bearer ${stripe.publishableKey}`,
      "Content-Type": "application/x-www-form-urlencoded",
    },
    body: request.method === "POST" ? await request.text() : undefined,
    // It is the browser that must return from the bank, with its cookies.
    redirect: "manual",
  });
  const headers = [...reply.headers].filter(([name]) => PASSED_HEADERS.includes(name));
  return new Response(await reply.text(), { status: reply.status, headers });
}

export { relay as GET, relay as POST };
