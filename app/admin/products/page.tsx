import type { Metadata } from "next";
import { requireManager } from "../_lib/staff";
import { Products } from "./products";

export const metadata: Metadata = { title: "Products" };

export default async function ProductsPage() {
  const { manage, currency } = await requireManager("/admin/products");
  return <Products products={await manage.products()} currency={currency} />;
}
