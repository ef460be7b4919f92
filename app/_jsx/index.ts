import type { ElementType, Key, ReactNode } from "react";
import type { Props } from "./isolate-text";
import { jsx, jsxs } from "./jsx-runtime";

/** Compilers call this, and not `jsx`, for a `key` that follows a spread: `<li {...it} key={id}>`. */
export function createElement(
  type: ElementType,
  { key, __self, __source, ...props }: Props & { key?: Key; __self?: unknown; __source?: unknown },
  ...children: ReactNode[]
) {
  if (children.length > 1) return jsxs(type, { ...props, children }, key);
  return jsx(type, children.length === 1 ? { ...props, children: children[0] } : props, key);
}
