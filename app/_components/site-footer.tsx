"use client";

import { useShop } from "@/app/_hooks/use-shop";

export function SiteFooter({ shopName }: { shopName: string }) {
  return (
    <footer className="border-t border-line text-sm text-muted">
      <div className="mx-auto flex max-w-5xl flex-wrap items-center justify-between gap-x-8 gap-y-2 px-4 py-6 sm:px-6">
        <p className="wrap-anywhere">{shopName}</p>
        <PolicyLinks className="print:hidden" />
      </div>
    </footer>
  );
}

/** Those that the shop has set. They open in a new tab, so that a half-typed card is not lost. */
export function PolicyLinks({ className }: { className: string }) {
  const { termsUrl, refundPolicyUrl, contactUrl } = useShop();
  const links = Object.entries({
    Terms: termsUrl,
    "Refund policy": refundPolicyUrl,
    Contact: contactUrl,
  }).flatMap(([name, url]) => (url ? { name, url } : []));
  if (links.length === 0) return null;
  return (
    <p className={`flex flex-wrap gap-x-5 ${className}`}>
      {links.map(({ name, url }) => (
        <a key={name} href={url} target="_blank" rel="noreferrer" className="link py-1">
          {name}
          <span className="sr-only"> (opens in a new tab)</span>
        </a>
      ))}
    </p>
  );
}
