import type { Outputs } from "@/app/_lib/api";

type Admin = Outputs["admin"];

export type OrderDetails = Admin["order"];
export type OrderRow = Admin["search"]["orders"][number];
export type RefundRow = OrderDetails["refunds"][number];
export type Attention = Admin["attention"];
export type Stats = Admin["stats"];
