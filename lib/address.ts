/** A cart of downloads needs at most `country` and `region`, for tax. */
export interface Address {
  /** ISO 3166-1, such as `DE`. */
  country: string;
  region?: string;
  name?: string;
  line1?: string;
  line2?: string;
  city?: string;
  postalCode?: string;
}

/** The parts of an address that do not bear on the price, and so are asked for only at the payment. */
export function findGaps(
  quote: { needs: string; needsPostalCode: boolean },
  address: Address | undefined,
): Record<string, string> {
  if (quote.needs !== "address" || !address) return {};
  return {
    ...(!address.name && { "address.name": "Enter the recipient's name." }),
    ...(!address.line1 && { "address.line1": "Enter the street address." }),
    ...(!address.city && { "address.city": "Enter the city or town." }),
    ...(quote.needsPostalCode &&
      !address.postalCode && { "address.postalCode": "Enter the postal code." }),
  };
}
