export const TEST_CARDS = [
  { label: "Succeeds", number: "4242 4242 4242 4242" },
  { label: "Declined", number: "4000 0000 0000 0002" },
  { label: "No funds", number: "4000 0000 0000 9995" },
  { label: "3-D Secure", number: "4000 0000 0000 3220" },
];

export type CardField = "number" | "expiry" | "cvc";

export type ParsedCard =
  | { card: { number: string; exp_month: string; exp_year: string; cvc: string } }
  | { field: CardField; message: string };

/** Takes a card as people type it. Whether it is a valid card is for the tokenizer to say. */
export function parseCard(typed: Record<CardField, string>): ParsedCard {
  // NFKC turns the full-width digits of East Asian keyboards into plain ones.
  const clean = (field: CardField) => typed[field].normalize("NFKC").trim();
  const number = clean("number").replace(/[\s.-]/g, "");
  const [, month, year] = /^(0?[1-9]|1[0-2])[\s/.-]*(?:20)?(\d\d)$/.exec(clean("expiry")) ?? [];
  const cvc = clean("cvc");

  if (!/^\d{12,19}$/.test(number))
    return { field: "number", message: "Enter the whole card number." };
  if (!month || !year) return { field: "expiry", message: "Enter the expiry date as MM / YY." };
  if (!/^\d{3,4}$/.test(cvc))
    return { field: "cvc", message: "Enter the 3 or 4 digit security code." };
  return { card: { number, exp_month: String(Number(month)), exp_year: `20${year}`, cvc } };
}
