import type { ElementType, Key, JSX as ReactJsx, ReactNode } from "react";
import * as react from "react/jsx-runtime";
import { isolateText, type Props } from "./isolate-text";

// `jsxImportSource` in tsconfig.json compiles all JSX to calls of these.

export { Fragment } from "react/jsx-runtime";

export function jsx(type: ElementType, props: Props, key?: Key) {
  return react.jsx(type, isolateText(type, props, false), key);
}

export function jsxs(type: ElementType, props: Props, key?: Key) {
  const isolated = isolateText(type, props, true);
  return (Array.isArray(isolated.children) ? react.jsxs : react.jsx)(type, isolated, key);
}

/** What a component returns passes through no JSX call, so bare text is refused by its type. */
type RefuseBareText<Component> = Component extends (props: never) => infer Result
  ? Awaited<ReactNode> extends Awaited<Result>
    ? unknown
    : [Exclude<Extract<Awaited<Result>, string | number>, "" | 0>] extends [never]
      ? unknown
      : { "Return <>{text}</>, because bare text goes stale on a translated page": never }
  : unknown;

export declare namespace JSX {
  type ElementType = ReactJsx.ElementType;
  type Element = ReactJsx.Element;
  type ElementClass = ReactJsx.ElementClass;
  type ElementAttributesProperty = ReactJsx.ElementAttributesProperty;
  type ElementChildrenAttribute = ReactJsx.ElementChildrenAttribute;
  type IntrinsicAttributes = ReactJsx.IntrinsicAttributes;
  type IntrinsicClassAttributes<Instance> = ReactJsx.IntrinsicClassAttributes<Instance>;
  type IntrinsicElements = ReactJsx.IntrinsicElements;
  type LibraryManagedAttributes<Component, Given> = RefuseBareText<Component> &
    ReactJsx.LibraryManagedAttributes<Component, Given>;
}
