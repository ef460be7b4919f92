"use client";

import { useCart, useCartPolling, useCartRefresh } from "@/app/_hooks/use-cart";
import { useMoney } from "@/app/_hooks/use-shop";
import { Link } from "./link";

/** A sticky bar on the catalog, shown once the cart has something in it. */
export function CartBar() {
  useCartRefresh();
  useCartPolling();
  const money = useMoney();
  const { lines, total, currency, payment } = useCart();
  return (
    <div role="status" className="pointer-events-none sticky bottom-4 mt-8">
      {lines.length > 0 && (
        <div className="panel pointer-events-auto mx-auto flex max-w-sm items-center justify-between p-2 pl-5 shadow-lg">
          <p className="text-sm text-muted">
            Your cart <b className="ml-1 font-semibold text-ink">{money(total, currency)}</b>
          </p>
          <Link href="/checkout" className="button">
            {payment ? "See your payment" : "Check out"}
          </Link>
        </div>
      )}
    </div>
  );
}
