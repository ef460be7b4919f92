import { useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import type { Order } from "@/app/_lib/api";
import { type Draft, draftOf, EMPTY_DRAFT, FIELD_NAMES } from "./draft";
import { loadDraft, saveDraft } from "./draft-store";

/** What the customer has typed for a cart, kept through a reload. */
export function useDraft(cartId: string | null, accountEmail = "") {
  const [typed, setTyped] = useState<Partial<Draft>>({});
  const draft = { ...EMPTY_DRAFT, email: accountEmail, ...typed };

  const restore = useEffectEvent(() => {
    const found = { ...loadDraft(cartId, accountEmail), ...readEarlyInput(draft) };
    selectIfFocused(found);
    setTyped((later) => ({ ...found, ...later }));
  });
  // Before the next render, which would overwrite what was typed ahead of hydration.
  useLayoutEffect(() => restore(), []);

  const save = useEffectEvent(
    (latest: Partial<Draft>) => cartId && saveDraft(cartId, accountEmail, latest),
  );
  useEffect(() => {
    if (Object.keys(typed).length > 0) save(typed);
  }, [typed]);

  // Merged into the latest state, since autofill changes every field in one tick.
  const edit = (change: Partial<Draft>) => setTyped((before) => ({ ...before, ...change }));
  return { draft, typed, edit };
}

/**
 * A live payment's order stands in for the draft. If that payment fails, a tab in which nothing was
 * typed keeps what it showed, and credit that the payment used stays ticked.
 */
export function useDraftAfterPayment(
  liveOrder: Order | undefined,
  { typed, edit }: Pick<ReturnType<typeof useDraft>, "typed" | "edit">,
): void {
  const [shown, setShown] = useState(liveOrder);
  if (shown === liveOrder) return;
  setShown(liveOrder);
  if (!shown || liveOrder) return;
  const ordered = draftOf(shown);
  if (Object.keys(typed).length === 0) edit(ordered);
  else if (ordered.usesCredit) edit({ usesCredit: ordered.usesCredit });
}

function readEarlyInput(rendered: Draft): Partial<Draft> {
  const early: Partial<Draft> = {};
  for (const name of FIELD_NAMES) {
    const control = document.querySelector<HTMLInputElement>(`.input[name="${name}"]`);
    // A locked field shows the order of a live payment, which nobody typed here.
    if (!control || control.readOnly || control.disabled) continue;
    if (control.value !== rendered[name]) early[name] = control.value;
  }
  return early;
}

/** Someone who is about to type into an empty field must replace the restored text, not add to it. */
function selectIfFocused(restored: Partial<Draft>): void {
  const input = document.activeElement;
  if (!(input instanceof HTMLInputElement) || input.value) return;
  input.value = restored[input.name as keyof Draft] ?? "";
  input.select();
}
