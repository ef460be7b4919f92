import { createElement, type ElementType, type ReactNode, Suspense } from "react";

// A browser's translator swaps each text node for a <font> element. React goes on updating the
// node that has left the page, so an amount goes stale, and it throws when it removes that node or
// inserts before it. But React keeps no node for an element's only child if that is a string: it
// overwrites whatever the element holds. So every text is made the only child of an element.

export interface Props {
  children?: ReactNode;
  fallback?: ReactNode;
}

/** These can hold no element. */
const TEXT_ONLY = new Set<ElementType>(["option", "script", "style", "textarea", "title"]);
/** A <span> in these would not be drawn. */
const SVG_TEXT = new Set<ElementType>(["text", "textPath", "tspan"]);

type Wrapper = "span" | "tspan";

/** `isStatic`: the children were written out in JSX, and are not one value that is an array. */
export function isolateText(type: ElementType, props: Props, isStatic: boolean): Props {
  const { children, fallback } = props;
  // A fragment, like React's other built-in components, has no element to hold its text.
  if (typeof type === "symbol") {
    const wrapped = { ...props, children: wrapText(children, "span") };
    return type === Suspense ? { ...wrapped, fallback: wrapText(fallback, "span") } : wrapped;
  }
  // One value reaches a component as it was given, since the component may do more than render it.
  const isRendered = typeof type === "string" || isStatic;
  if (!isRendered || !Array.isArray(children) || !hasText(children)) return props;
  if (!hasElement(children)) return { ...props, children: join(children) };
  if (TEXT_ONLY.has(type)) return props;
  return { ...props, children: wrapText(children, SVG_TEXT.has(type) ? "tspan" : "span") };
}

const isText = (node: unknown) =>
  typeof node === "string" ? node !== "" : typeof node === "number" || typeof node === "bigint";

const hasText = (node: unknown): boolean =>
  Array.isArray(node) ? node.some(hasText) : isText(node);

const hasElement = (node: unknown): boolean =>
  Array.isArray(node)
    ? node.some(hasElement)
    : (typeof node === "object" && node !== null) || typeof node === "function";

function join(node: unknown): string {
  if (Array.isArray(node)) return node.map(join).join("");
  return isText(node) ? String(node) : "";
}

/** Wraps each run of text. Elements keep their indexes, by which React keeps their state. */
function wrapText(node: ReactNode, wrapper: Wrapper): ReactNode {
  if (!hasText(node)) return node;
  if (!Array.isArray(node)) return wrap(join(node), wrapper, 0);
  let run = "";
  return node.map((child, index) => {
    if (hasElement(child)) return wrapText(child, wrapper);
    run += join(child);
    if (index + 1 < node.length && !hasElement(node[index + 1])) return null;
    const text = run;
    run = "";
    return text && wrap(text, wrapper, index);
  });
}

function wrap(text: string, wrapper: Wrapper, index: number) {
  // Bare white space is no item of a flex or grid container, and so must not get a gap.
  const className = /^[ \t\r\n]+$/.test(text) ? "contents" : undefined;
  return createElement(wrapper, { key: `text:${index}`, ...(className && { className }) }, text);
}
