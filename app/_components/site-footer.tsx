import { PolicyLinks } from "./policy-links";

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
