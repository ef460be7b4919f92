"use client";

import NextLink, { useLinkStatus } from "next/link";
import type { ComponentProps } from "react";
import { createPortal } from "react-dom";

/**
 * A link that shows when its page is slow to come. A `loading.tsx` would do that too, but it sends
 * the status line early, which turns every 404 and redirect into a 200.
 * With none, and every page rendered on demand, a prefetch would bring nothing to show.
 */
export function Link({ children, ...props }: ComponentProps<typeof NextLink>) {
  return (
    <NextLink prefetch={false} {...props}>
      {children}
      <Progress />
    </NextLink>
  );
}

function Progress() {
  if (!useLinkStatus().pending) return null;
  return createPortal(
    <div
      role="progressbar"
      aria-label="Loading the page"
      className="fixed inset-x-0 top-0 z-30 h-1 origin-left bg-progress motion-safe:animate-progress"
    />,
    document.body,
  );
}
