"use client";

import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useCart } from "@/app/_hooks/use-cart";
import { Icon } from "./icon";

export function SiteHeader() {
  const count = useCart().lines.reduce((sum, line) => sum + line.quantity, 0);
  return (
    <header className="sticky top-0 z-10 border-b border-line bg-paper/90 backdrop-blur">
      <div className="mx-auto flex h-16 max-w-5xl items-center justify-between px-4 sm:px-6">
        <Link href="/" className="flex items-center gap-2 text-lg font-semibold tracking-tight">
          <Icon name="one" className="size-7 rounded-lg bg-brand text-white" />
          PayOnce
        </Link>
        <nav aria-label="Main" className="-mr-2 flex items-center text-sm font-medium sm:gap-3">
          <NavLink href="/">Shop</NavLink>
          <NavLink href="/orders">Orders</NavLink>
          <NavLink href="/cart">
            Cart
            {count > 0 && (
              <span className="min-w-5 rounded-full bg-brand px-1.5 text-center text-xs/5 text-white">
                {count}
                <span className="sr-only">{count === 1 ? " item" : " items"}</span>
              </span>
            )}
          </NavLink>
        </nav>
      </div>
    </header>
  );
}

function NavLink({ href, children }: { href: string; children: ReactNode }) {
  return (
    <Link
      href={href}
      aria-current={usePathname() === href ? "page" : undefined}
      className="flex h-11 items-center gap-1.5 rounded-lg px-2 text-muted hover:text-ink aria-[current]:text-ink"
    >
      {children}
    </Link>
  );
}
