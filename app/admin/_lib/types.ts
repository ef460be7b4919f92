import type { Outputs } from "@/app/_lib/api";

type Admin = Outputs["admin"];

export type OrderDetails = Admin["order"];
export type OrderRow = Admin["search"]["orders"][number];
export type RefundRow = OrderDetails["refunds"][number];
export type Attention = Admin["attention"];
export type Stats = Admin["stats"];

type Terms = Outputs["manage"]["terms"];

export type ProductRow = Outputs["manage"]["products"][number];
export type ShippingRate = Terms["shippingRates"][number];
export type TaxRate = Terms["taxRates"][number];
export type DiscountCode = Terms["discountCodes"][number];
/** An option of a select. */
export type Choice = { code: string; name: string };
