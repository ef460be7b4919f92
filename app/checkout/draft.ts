import type { Order } from "@/app/_lib/api";
import type { Address } from "@/lib/address";

/** All that is typed or chosen at the checkout but the card, by the server's names for the fields. */
export const EMPTY_DRAFT = {
  email: "",
  "address.name": "",
  "address.line1": "",
  "address.line2": "",
  "address.city": "",
  "address.region": "",
  "address.postalCode": "",
  "address.country": "",
  shippingRateId: "",
  discountCode: "",
  /** The order that the customer has said they mean to repeat. */
  repeats: "",
  /** Empty unless the box for store credit is ticked. */
  usesCredit: "",
};

export type Draft = typeof EMPTY_DRAFT;
export type FieldName = keyof Draft;
export type FieldErrors = Partial<Record<FieldName, string>>;

export const FIELD_NAMES = Object.keys(EMPTY_DRAFT) as FieldName[];
export const PRICED_FIELDS: FieldName[] = [
  "address.country",
  "address.region",
  "shippingRateId",
  "discountCode",
];

const textOf = (draft: Draft, name: FieldName) => draft[name].trim() || undefined;

/** As much of the address as tax and shipping depend on. */
export function placeOf(draft: Draft): Address {
  return { country: draft["address.country"], region: textOf(draft, "address.region") };
}

export function addressOf(draft: Draft): Address {
  return {
    ...placeOf(draft),
    name: textOf(draft, "address.name"),
    line1: textOf(draft, "address.line1"),
    line2: textOf(draft, "address.line2"),
    city: textOf(draft, "address.city"),
    postalCode: textOf(draft, "address.postalCode"),
  };
}

/** What bears on the price. Nothing else leaves the page before the payment. */
export function choicesOf(draft: Draft) {
  return {
    address: draft["address.country"] ? placeOf(draft) : undefined,
    shippingRateId: textOf(draft, "shippingRateId"),
    discountCode: textOf(draft, "discountCode"),
  };
}

export type Choices = ReturnType<typeof choicesOf>;

/** The fields as they were filled in for an order, perhaps in another tab. */
export function draftOf({ email, address, discountCode, creditAmount }: Order): Draft {
  const parts = Object.entries(address ?? {}).map(([part, text]) => [`address.${part}`, text]);
  return {
    ...EMPTY_DRAFT,
    ...Object.fromEntries(parts),
    email,
    discountCode: discountCode ?? "",
    usesCredit: creditAmount > 0 ? "yes" : "",
  };
}
