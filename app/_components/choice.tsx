import type { ComponentProps } from "react";

/** One radio button of a group, as a tile. */
export function Choice({ children, ...input }: ComponentProps<"input">) {
  return (
    <label className="flex items-center gap-3 rounded-lg border border-edge p-3 text-sm has-checked:border-brand has-checked:bg-brand-soft">
      <input type="radio" className="size-5 shrink-0 accent-brand" {...input} />
      {children}
    </label>
  );
}
