"use client";

import { withTimeout } from "@payonce/trpc/attempt";
import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { describeSaved, useSavedMethods } from "@/app/_hooks/use-saved-methods";
import type { SavedMethod } from "@/app/_lib/api";
import { api, asAccount, messageOf } from "@/app/_lib/client";

export function SavedList({ account }: { account: string }) {
  const { data, isError, refetch } = useSavedMethods(account);
  const [removedIds, setRemovedIds] = useState<string[]>([]);
  const news = useRef<HTMLParagraphElement>(null);
  const removal = useMutation({
    // Offline, fail where the customer can see it instead of pausing.
    networkMode: "always",
    mutationFn: ({ id }: SavedMethod) =>
      api.savedMethods.remove.mutate(
        { savedMethodId: id },
        asAccount(account, withTimeout().signal),
      ),
    onSuccess: (_answer, { id }) => setRemovedIds((ids) => [...ids, id]),
    // The button that had the focus is disabled by now, or gone.
    onSettled: () => news.current?.focus(),
  });
  const methods = data?.filter(({ id }) => !removedIds.includes(id));

  return (
    <section aria-labelledby="saved" className="panel mb-6 space-y-3 p-4 text-sm">
      <h2 id="saved" className="font-semibold">
        Saved ways to pay
      </h2>
      {!methods && !isError && <p className="text-muted">Loading…</p>}
      {!methods && isError && (
        <p>
          We couldn't list them.{" "}
          <button type="button" onClick={() => refetch()} className="link">
            Try again
          </button>
        </p>
      )}
      {methods?.length === 0 && <p className="text-muted">None. You can save one when you pay.</p>}
      <ul className="space-y-2 empty:hidden">
        {methods?.map((method) => (
          <li key={method.id} className="flex items-center justify-between gap-4">
            {describeSaved(method)}
            <button
              type="button"
              disabled={removal.isPending}
              onClick={() => removal.mutate(method)}
              className="link h-11 shrink-0"
            >
              Remove<span className="sr-only"> {describeSaved(method)}</span>
            </button>
          </li>
        ))}
      </ul>
      <p ref={news} aria-live="polite" tabIndex={-1} className={removal.error ? "text-danger" : ""}>
        {removal.error && messageOf(removal.error)}
        {removal.isSuccess && `Removed: ${describeSaved(removal.variables)}.`}
      </p>
    </section>
  );
}
