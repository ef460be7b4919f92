import type { ElementType, Key } from "react";
import * as react from "react/jsx-dev-runtime";
import { isolateText, type Props } from "./isolate-text";

export { Fragment } from "react/jsx-dev-runtime";
export type { JSX } from "./jsx-runtime";

/** What `next dev` and Vitest call in place of `jsx` and `jsxs`. */
export function jsxDEV(
  type: ElementType,
  props: Props,
  key: Key | undefined,
  isStatic: boolean,
  source?: react.JSXSource,
  self?: unknown,
) {
  const isolated = isolateText(type, props, isStatic);
  const isStillList = isStatic && Array.isArray(isolated.children);
  return react.jsxDEV(type, isolated, key, isStillList, source, self);
}
