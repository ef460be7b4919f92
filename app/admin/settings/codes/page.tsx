import type { Metadata } from "next";
import { requireManager } from "../../_lib/require-staff";
import { DiscountCodes } from "./discount-codes";

export const metadata: Metadata = { title: "Discount codes" };

export default async function DiscountCodesPage() {
  const { manage, currency } = await requireManager("/admin/settings/codes");
  const terms = await manage.terms();
  return <DiscountCodes codes={terms.discountCodes} currency={currency} />;
}
