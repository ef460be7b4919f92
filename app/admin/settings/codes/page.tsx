import type { Metadata } from "next";
import { requireManager } from "../../_lib/staff";
import { DiscountCodes } from "./discount-codes";

export const metadata: Metadata = { title: "Discount codes" };

export default async function DiscountCodesPage() {
  const { manage, currency } = await requireManager("/admin/settings/codes");
  const { discountCodes } = await manage.terms();
  return <DiscountCodes codes={discountCodes} currency={currency} />;
}
