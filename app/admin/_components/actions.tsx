"use client";

import { readError } from "@payonce/trpc/attempt";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useRef } from "react";
import { v4 as randomUuid } from "uuid";
import { useHydrated } from "@/app/_hooks/use-browser";
import type { Inputs } from "@/app/_lib/api";
import { api, fieldErrorsOf, messageOf } from "@/app/_lib/client";

export const ORDER_QUERY = "admin-order";

interface Props {
  label: string;
  /** Tells the buttons of a list apart for a screen reader. */
  subject?: string;
  /** Shown in a confirmation dialog first. */
  question?: string;
  run(): Promise<unknown>;
}

/** For a mutation that is safe to repeat, and so needs no key. The page is read again after it. */
export function useAction<Input, Output>(
  run: (input: Input) => Promise<Output>,
  { keepsPage = false } = {},
) {
  const router = useRouter();
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: run,
    // Offline it would otherwise wait, and run later unasked.
    networkMode: "always",
    onSuccess: () => keepsPage || router.refresh(),
    // A refusal usually means that the order has changed.
    onSettled: () => queryClient.invalidateQueries({ queryKey: [ORDER_QUERY] }),
  });
}

/** An error that belongs to a field is shown beside that. */
export function ActionError({ error }: { error: Error | null }) {
  if (!error || fieldErrorsOf(error)) return null;
  return (
    <p role="alert" className="mt-1.5 text-danger">
      {messageOf(error)}
    </p>
  );
}

/** A parcel keeps its id until it is known to exist, so a click after a lost reply ships no second one. */
export function useMarkShipped(orderId: string, shown: { id: string }[] = []) {
  const parcelId = useRef<string>(undefined);
  return useAction(
    async (parcel: Omit<Inputs["admin"]["markShipped"], "orderId">) => {
      const isShown = shown.some(({ id }) => id === parcelId.current);
      if (!parcelId.current || isShown) parcelId.current = randomUuid();
      try {
        const shipped = await api.admin.markShipped.mutate({
          ...parcel,
          orderId,
          parcelId: parcelId.current,
        });
        parcelId.current = undefined;
        return shipped;
      } catch (error) {
        if (readError(error, 0).kind === "refused") parcelId.current = undefined;
        throw error;
      }
    },
    { keepsPage: true },
  );
}

export function ActionButton({ label, subject, question, run }: Props) {
  const action = useAction<void, unknown>(run);
  return (
    <div className="max-w-60">
      <button
        type="button"
        aria-label={subject && `${label} ${subject}`}
        disabled={!useHydrated() || action.isPending}
        // When a row leaves the list, the next one's button slides under a double click.
        onClick={(event) =>
          event.detail <= 1 && (!question || confirm(question)) && action.mutate()
        }
        className="button-quiet"
      >
        {label}
      </button>
      <ActionError error={action.error} />
    </div>
  );
}

export function UndoParcel({ parcelId, onUndone }: { parcelId: string; onUndone?(): void }) {
  return (
    <ActionButton
      label="Undo"
      subject="this parcel"
      question="Undo this parcel? Its goods are owed again, and the customer is told that they have not left."
      run={() => api.admin.undoParcel.mutate({ parcelId }).then(onUndone)}
    />
  );
}
