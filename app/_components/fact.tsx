import type { ReactNode } from "react";

interface Props {
  name: string;
  isStrong?: boolean;
  children: ReactNode;
}

/** One row of a `<dl>`. */
export function Fact({ name, isStrong, children }: Props) {
  return (
    <div
      className={`flex items-baseline justify-between gap-4 ${isStrong ? "text-base font-semibold" : ""}`}
    >
      <dt className={`max-w-3/5 shrink-0 wrap-anywhere ${isStrong ? "" : "text-muted"}`}>{name}</dt>
      <dd className="text-right tabular-nums wrap-anywhere">{children}</dd>
    </div>
  );
}
