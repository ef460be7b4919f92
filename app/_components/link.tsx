"use client";

import { useRouter } from "next/navigation";
import { type ComponentProps, type MouseEvent, useTransition } from "react";
import { createPortal } from "react-dom";

type Props = Omit<ComponentProps<"a">, "target" | "download"> & { href: string };

/**
 * A link that shows when its page is slow to come. A `loading.tsx` would do that too, but it sends
 * the status line early, which turns every 404 and redirect into a 200.
 * With none, and every page rendered on demand, a prefetch would bring nothing to show. So it does
 * without `next/link`, which the checkout's budget for JavaScript has no room for.
 */
export function Link({ href, children, onClick, ...props }: Props) {
  const router = useRouter();
  const [isPending, startTransition] = useTransition();

  function navigate(event: MouseEvent<HTMLAnchorElement>) {
    onClick?.(event);
    // These ask for a new tab, a new window or a download.
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    startTransition(() => router.push(href));
  }

  return (
    <a {...props} href={href} onClick={navigate}>
      {children}
      {isPending && <Progress />}
    </a>
  );
}

function Progress() {
  return createPortal(
    <div
      role="progressbar"
      aria-label="Loading the page"
      className="fixed inset-x-0 top-0 z-30 h-1 origin-left bg-progress motion-safe:animate-progress"
    />,
    document.body,
  );
}
