import { useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import { type Draft, EMPTY_DRAFT, FIELD_NAMES } from "./draft";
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
  return { draft, edit };
}

function readEarlyInput(rendered: Draft): Partial<Draft> {
  const early: Partial<Draft> = {};
  for (const name of FIELD_NAMES) {
    const control = document.querySelector<HTMLInputElement>(`.input[name="${name}"]`);
    if (control && control.value !== rendered[name]) early[name] = control.value;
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
