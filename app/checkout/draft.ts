import { type FieldPathByValue, get } from "react-hook-form";
import type { Order } from "@/app/_lib/api";
import type { Address } from "@/lib/address";

/** All that is typed or chosen at the checkout but the card, by the server's names for the fields. */
export const EMPTY_DRAFT = {
  email: "",
  address: { name: "", line1: "", line2: "", city: "", region: "", postalCode: "", country: "" },
  shippingRateId: "",
  discountCode: "",
  /** The order that the customer has said they mean to repeat. */
  repeats: "",
  /** Empty unless the box for store credit is ticked. */
  usesCredit: "",
};

export type Draft = typeof EMPTY_DRAFT;
export type FieldName = FieldPathByValue<Draft, string>;
export type FieldTexts = Partial<Record<FieldName, string>>;

export const FIELD_NAMES = Object.keys(EMPTY_DRAFT).flatMap((name) =>
  name === "address" ? Object.keys(EMPTY_DRAFT.address).map((part) => `address.${part}`) : name,
) as FieldName[];

/** The fields in which `draft` differs from `base`. */
export function editsOf(draft: Draft, base: Draft): FieldTexts {
  const names = FIELD_NAMES.filter((name) => get(draft, name) !== get(base, name));
  return Object.fromEntries(names.map((name) => [name, get(draft, name)]));
}

const trimmed = (text: string) => text.trim() || undefined;

/** As much of the address as tax and shipping depend on. */
export function placeOf({ address }: Draft): Address {
  return { country: address.country, region: trimmed(address.region) };
}

export function addressOf({ address }: Draft): Address {
  const parts = Object.entries(address).map(([part, text]) => [part, trimmed(text)]);
  return { ...Object.fromEntries(parts), country: address.country };
}

/** What bears on the price. Nothing else leaves the page before the payment. */
export function choicesOf(draft: Draft) {
  return {
    address: draft.address.country ? placeOf(draft) : undefined,
    shippingRateId: trimmed(draft.shippingRateId),
    discountCode: trimmed(draft.discountCode),
  };
}

export type Choices = ReturnType<typeof choicesOf>;

/** The fields as they were filled in for an order, perhaps in another tab. */
export function draftOf({ email, address, discountCode, creditAmount }: Order): Draft {
  return {
    ...EMPTY_DRAFT,
    address: { ...EMPTY_DRAFT.address, ...address },
    email,
    discountCode: discountCode ?? "",
    usesCredit: creditAmount > 0 ? "yes" : "",
  };
}
