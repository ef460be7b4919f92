import type { CardFormProps } from "./card-form";

export type SimulatorSettings = CardFormProps<"test">["settings"];

interface SimulatorReply {
  id?: string;
  error?: { message: string; param?: string };
}

/** Calls the simulator straight from the browser, as Stripe.js calls Stripe. */
export async function postToSimulator(
  { apiUrl, publishableKey }: SimulatorSettings,
  path: string,
  form: Record<string, string>,
  signal: AbortSignal,
): Promise<SimulatorReply> {
  const response = await fetch(`${apiUrl.replace(/\/$/, "")}${path}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${publishableKey}` },
    body: new URLSearchParams(form),
    signal,
  });
  if (response.status >= 500) throw new Error(`The simulator answered ${response.status}`);
  return response.json();
}
