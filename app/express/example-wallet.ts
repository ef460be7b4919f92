import type { ShippingAddress } from "@stripe/stripe-js";
import { postToSimulator, type SimulatorSettings } from "@/app/_components/card-form/simulator-api";

// What the simulated wallet holds. Its cards are the test-card form's.

export const EXAMPLE_EMAIL = "wallet@example.com";

export const EXAMPLE_ADDRESSES: ShippingAddress[] = (
  [
    ["1 Example Street", "Albany", "NY", "12207", "US"],
    ["2 Example Avenue", "Salem", "OR", "97301", "US"],
    ["Beispielweg 3", "Berlin", "", "10115", "DE"],
    ["4 Example Road", "Ottawa", "ON", "K1A 0B1", "CA"],
  ] as const
).map(([line1, city, state, postal_code, country]) => ({
  name: "Alex Example",
  address: { line1, line2: null, city, state, postal_code, country },
}));

/** All that a real sheet tells before it is approved: no street, and half of some postal codes. */
export function redact({ address: { city, state, postal_code, country } }: ShippingAddress) {
  return { city, state, country, postal_code: postal_code.replace(/ .*/, "") };
}

export async function tokenizeCard(
  settings: SimulatorSettings,
  number: string,
  signal: AbortSignal,
) {
  const form = {
    "payment_method_data[type]": "card",
    "payment_method_data[billing_details][email]": EXAMPLE_EMAIL,
    "payment_method_data[card][number]": number.replaceAll(" ", ""),
    "payment_method_data[card][exp_month]": "12",
    "payment_method_data[card][exp_year]": String(new Date().getFullYear() + 3),
    "payment_method_data[card][cvc]": "123",
  };
  const { id, error } = await postToSimulator(settings, "/v1/confirmation_tokens", form, signal);
  if (!id) throw new Error(error?.message);
  return id;
}
