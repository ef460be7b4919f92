import { type ReactNode, useId } from "react";

interface Props {
  title: string;
  detail?: string;
  children: ReactNode;
}

export function Section({ title, detail, children }: Props) {
  const id = useId();
  return (
    <section aria-labelledby={id} className="panel min-w-0 p-4 text-sm wrap-anywhere sm:p-6">
      <h2 id={id} className="text-base font-semibold">
        {title}
      </h2>
      {detail && <p className="mt-1 text-muted">{detail}</p>}
      <div className="mt-4">{children}</div>
    </section>
  );
}

/** Left out while it has no items. */
export function ListSection({ children, ...heading }: Props & { children: ReactNode[] }) {
  if (children.length === 0) return null;
  return (
    <Section {...heading}>
      <ul className="divide-y divide-line">{children}</ul>
    </Section>
  );
}

/** Text, and beside it a badge or a button. */
export function ListItem({ aside, children }: { aside?: ReactNode; children: ReactNode }) {
  return (
    <li className="flex flex-wrap items-start justify-between gap-x-4 gap-y-2 py-3 first:pt-0 last:pb-0">
      <div className="min-w-0 flex-1 basis-52 space-y-1">{children}</div>
      {aside}
    </li>
  );
}

/** One click selects it whole, for pasting into Stripe's dashboard. */
export function Id({ children }: { children: string }) {
  return <code className="text-xs break-all text-muted select-all">{children}</code>;
}
