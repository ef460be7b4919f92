"use client";

import Link from "next/link";
import { useCart } from "@/app/_hooks/use-cart";
import { formatMoney } from "@/lib/money";

/** Follows the customer down the catalog once there is something to pay for. */
export function CartBar() {
  const { lines, total, currency } = useCart();
  return (
    <div role="status" className="pointer-events-none sticky bottom-4 mt-8">
      {lines.length > 0 && (
        <div className="panel pointer-events-auto mx-auto flex max-w-sm items-center justify-between p-2 pl-5 shadow-lg">
          <p className="text-sm text-muted">
            Your cart <b className="ml-1 font-semibold text-ink">{formatMoney(total, currency)}</b>
          </p>
          <Link href="/checkout" className="button">
            Check out
          </Link>
        </div>
      )}
    </div>
  );
}
