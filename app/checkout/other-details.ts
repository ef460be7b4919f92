import { get } from "react-hook-form";
import type { Order } from "@/app/_lib/api";
import { choicesOf, type Draft, draftOf, type FieldName, type FieldTexts } from "./draft";
import { contentsOf } from "./repeat-purchase";
import type { ShownQuote } from "./use-quote";

/** What this tab showed before it learnt of a payment from another tab. */
interface Offer {
  draft: Draft;
  typed: FieldTexts;
  /** Absent if the cart had already been paid when the page was rendered. */
  shown: ShownQuote | undefined;
  /** The page was rendered during the payment, so it showed that order's total and no other. */
  openedDuringPayment: boolean;
}

/** Not the region, which has a name and a code, and which the postal code implies. */
const COMPARED: FieldName[] = [
  "email",
  "discountCode",
  "address.name",
  "address.line1",
  "address.line2",
  "address.city",
  "address.postalCode",
  "address.country",
];

const fold = (text: string) => text.replace(/[\s\p{Cf}]/gu, "").toLowerCase();

/** For a tab that never sent its details, so that the server could not compare them. */
export function differsFromOffer(
  order: Order,
  { draft, typed, shown, openedDuringPayment }: Offer,
): boolean {
  if (!shown) return false;
  const { quote, choices } = shown;
  const ordered = draftOf(order);
  // The total of a form that is untouched or half filled in is not final, so it is not compared.
  const isTotalSettled =
    !openedDuringPayment &&
    Object.keys(typed).length > 0 &&
    Object.keys(quote.problems).length === 0 &&
    JSON.stringify(choices) === JSON.stringify(choicesOf(draft));
  return (
    contentsOf(order.lines) !== contentsOf(quote.lines) ||
    (isTotalSettled && order.total !== quote.total) ||
    COMPARED.some((name) => typed[name] && fold(typed[name]) !== fold(get(ordered, name)))
  );
}
