import type { Outputs } from "@/app/_lib/api";

type Admin = Outputs["admin"];

export type OrderDetails = Admin["order"];
export type ListedOrder = Admin["search"]["orders"][number];
export type OrderPayment = OrderDetails["payment"];
export type OrderRefund = OrderDetails["refunds"][number];
export type Attention = Admin["attention"];
export type Stats = Admin["stats"];

type PricingSettings = Outputs["manage"]["terms"];

export type ManagedProduct = Outputs["manage"]["products"][number];
export type ShippingRate = PricingSettings["shippingRates"][number];
export type TaxRate = PricingSettings["taxRates"][number];
export type DiscountCode = PricingSettings["discountCodes"][number];
/** An option of a select. */
export type Choice = { code: string; name: string };
