import type { ReactNode } from "react";

export function ReceiptSection({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section aria-label={title} className="panel mt-4 p-5 text-sm sm:p-6">
      <h2 className="text-base font-semibold">{title}</h2>
      {children}
    </section>
  );
}
