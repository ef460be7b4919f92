import { useEffectEvent, useLayoutEffect, useRef } from "react";
import { type UseFormReturn, useForm } from "react-hook-form";
import type { Order } from "@/app/_lib/api";
import { type Draft, draftOf, EMPTY_DRAFT, editsOf, FIELD_NAMES, type FieldTexts } from "./draft";
import { loadDraft, saveDraft } from "./draft-store";

/** The checkout's form, kept through a reload. `typed` is what the customer has changed in it. */
export function useDraft(cartId: string | null, failedOrder: Order | null, accountEmail = "") {
  const defaultValues = { ...EMPTY_DRAFT, email: accountEmail };
  const form = useForm({ defaultValues });

  const save = useEffectEvent(() => {
    if (cartId) saveDraft(cartId, accountEmail, editsOf(form.getValues(), defaultValues));
  });
  const restore = useEffectEvent(() => {
    const own = loadDraft(cartId, accountEmail);
    // A bank may send the customer back in a new tab, which has no draft.
    const isNewTab = failedOrder && Object.keys(own).length === 0;
    const stored = isNewTab ? editsOf(draftOf(failedOrder), defaultValues) : own;
    const focused = document.activeElement;
    for (const name of FIELD_NAMES) {
      // Text that was typed before hydration is newer than the stored draft.
      if (form.getFieldState(name).isDirty) save();
      else if (stored[name] !== undefined) {
        form.setValue(name, stored[name]);
        // Someone who is about to type here must replace the restored text, not add to it.
        if (focused instanceof HTMLInputElement && focused.name === name) focused.select();
      }
    }
  });
  const { subscribe } = form;
  useLayoutEffect(() => {
    const unsubscribe = subscribe({ formState: { values: true }, callback: () => save() });
    restore();
    return unsubscribe;
  }, [subscribe]);

  // A copy, since the form changes its values in place.
  const draft = structuredClone(form.watch());
  return { form, draft, typed: editsOf(draft, defaultValues) };
}

/**
 * A live payment's order is shown in place of the draft. If that payment fails, a tab in which
 * nothing was typed keeps what it showed, and credit that the payment used stays ticked.
 */
export function useDraftAfterPayment(
  liveOrder: Order | undefined,
  form: UseFormReturn<Draft>,
  typed: FieldTexts,
): void {
  const adopt = useEffectEvent((ordered: Draft) => {
    if (Object.keys(typed).length === 0) form.setValues(ordered);
    else if (ordered.usesCredit) form.setValue("usesCredit", ordered.usesCredit);
  });
  const shown = useRef(liveOrder);
  useLayoutEffect(() => {
    if (shown.current && !liveOrder) adopt(draftOf(shown.current));
    shown.current = liveOrder;
  }, [liveOrder]);
}
