import type { Metadata } from "next";
import { connection } from "next/server";
import { getServices } from "@/server/services";
import { CartView } from "./cart-view";

export const metadata: Metadata = { title: "Your cart" };

export default async function CartPage() {
  await connection();
  return <CartView cardForm={(await getServices()).config.cardForm} />;
}
