"use client";

import Link from "next/link";
import { usePathname } from "next/navigation";

const PAGES = {
  "/admin": "Overview",
  "/admin/attention": "Attention",
  "/admin/to-ship": "To ship",
};

export function ConsoleNav() {
  const path = usePathname();
  return (
    <nav aria-label="Console" className="-mt-4 mb-8 flex gap-6 border-b border-line">
      {Object.entries(PAGES).map(([href, label]) => (
        <Link
          key={href}
          href={href}
          aria-current={path === href ? "page" : undefined}
          className="-mb-px flex h-11 items-center border-b-2 border-transparent text-sm font-medium text-muted hover:text-ink aria-[current]:border-brand aria-[current]:text-ink"
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
