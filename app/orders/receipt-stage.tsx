"use client";

import { usePathname, useRouter, useSelectedLayoutSegment } from "next/navigation";
import { createContext, type ReactNode, useEffect, useState } from "react";

interface Staged {
  path: string;
  receipt: ReactNode;
}

/** Shows a receipt in place of the page, until the customer goes anywhere but to its `path`. */
export const ShowReceipt = createContext<(staged: Staged) => void>(() => {});

/**
 * Sits above the pages, so that a receipt shown at the checkout stays mounted when the router
 * arrives at that receipt's page. A second copy would flicker, and drop the focus.
 */
export function ReceiptStage({ children }: { children: ReactNode }) {
  const path = usePathname();
  const [lastPath, setLastPath] = useState(path);
  const [staged, show] = useState<Staged>();
  if (path !== lastPath) {
    setLastPath(path);
    if (path !== staged?.path) show(undefined);
  }

  // Whoever leaves before the router has arrived, and comes Back, finds the checkout at that address.
  const router = useRouter();
  const isMisplaced =
    useSelectedLayoutSegment() === "checkout" && path.startsWith("/orders/") && !staged;
  useEffect(() => {
    if (isMisplaced) router.replace(path);
  }, [isMisplaced, path, router]);

  return (
    <ShowReceipt value={show}>{staged ? staged.receipt : !isMisplaced && children}</ShowReceipt>
  );
}
