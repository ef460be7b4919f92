import type { discountCodes, shippingRates, taxRates } from "./schema";

// Examples in US cents, and no advice on tax. None touches a cart of downloads.

const id = (number: number) => `00000000-0000-4000-8000-${String(number).padStart(12, "0")}`;

export const demoShippingRates: (typeof shippingRates.$inferInsert)[] = [
  { id: id(1), country: "US", name: "Standard", price: 600, freeFrom: 7500 },
  { id: id(2), country: "US", name: "Express", price: 1800 },
  { id: id(3), country: null, name: "International", price: 1400, freeFrom: 15_000 },
];

export const demoTaxRates: (typeof taxRates.$inferInsert)[] = [
  { country: "US", region: "CA", rate: 7250, appliesToDownloads: false },
  { country: "US", region: "NY", rate: 8875, appliesToDownloads: false },
  { country: "DE", region: "", rate: 19_000, appliesToDownloads: false },
];

export const demoDiscountCodes: (typeof discountCodes.$inferInsert)[] = [
  { code: "WELCOME10", rate: 10_000 },
];
