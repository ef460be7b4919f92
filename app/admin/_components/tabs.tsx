"use client";

import Link from "next/link";
import { usePathname } from "next/navigation";

/** `pages` are labels by path. The first is the section's own, and the others lie below it. */
export function Tabs({ label, pages }: { label: string; pages: Record<string, string> }) {
  const path = usePathname();
  const isCurrent = (href: string, index: number) =>
    path === href || (index > 0 && path.startsWith(`${href}/`));
  return (
    <nav
      aria-label={label}
      className="-mt-4 mb-8 flex flex-wrap gap-x-2.5 border-b border-line max-sm:justify-between sm:gap-x-6"
    >
      {Object.entries(pages).map(([href, name], index) => (
        <Link
          key={href}
          href={href}
          aria-current={isCurrent(href, index) ? "page" : undefined}
          className="-mb-px flex h-11 min-w-6 items-center border-b-2 border-transparent text-sm font-medium text-muted hover:text-ink aria-[current]:border-brand aria-[current]:text-ink"
        >
          {name}
        </Link>
      ))}
    </nav>
  );
}
