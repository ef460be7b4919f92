"use client";

import { useRouter } from "next/navigation";
import { Badge } from "@/app/_components/badge";
import { useHydrated } from "@/app/_hooks/use-browser";
import type { Units } from "@/lib/units";
import { ActionError, UndoParcel, useMarkShipped } from "../_components/actions";
import { onFirstClick } from "../_components/confirmation";

/** Ships exactly the units that the list shows. The row stays, so that a wrong click can be undone. */
export function MarkShipped({ orderId, lines }: { orderId: string; lines: Units[] }) {
  const { data: parcel, error, isPending, mutate, reset } = useMarkShipped(orderId);
  const router = useRouter();
  const isHydrated = useHydrated();
  return (
    <div aria-live="polite" className="max-w-60">
      {parcel ? (
        <div className="flex items-center gap-3">
          <Badge tone="good">Shipped</Badge>
          <UndoParcel parcelId={parcel.id} onUndone={reset} />
        </div>
      ) : (
        <button
          type="button"
          disabled={!isHydrated || isPending}
          onClick={onFirstClick(() => mutate({ lines }, { onError: () => router.refresh() }))}
          className="button-quiet"
        >
          Mark shipped
        </button>
      )}
      <ActionError error={error} />
    </div>
  );
}
