import type { Failure } from "@payonce/trpc/attempt";
import { useState } from "react";
import { findGaps } from "@/lib/address";
import {
  addressOf,
  type Draft,
  FIELD_NAMES,
  type FieldErrors,
  type FieldName,
  PRICED_FIELDS,
} from "./draft";
import type { Pricing } from "./use-quote";

interface Sources {
  draft: Draft;
  pricing: Pricing;
  failure: Failure | null;
  repeatedOrderId: string | undefined;
}

/** What to say beside each field. An empty one is not an error until Pay has been tried. */
export function useFieldErrors({ draft, pricing, failure, repeatedOrderId }: Sources) {
  const { quote, isCurrent, trouble } = pricing;
  const [hasTried, setHasTried] = useState(false);
  const [refusal, setRefusal] = useState({ failure, draft });
  if (refusal.failure !== failure) setRefusal({ failure, draft });
  const isEdited = (name: FieldName) =>
    refusal.failure === failure && draft[name] !== refusal.draft[name];

  const gaps: FieldErrors = findGaps(quote, addressOf(draft));
  if (!draft.email.trim()) gaps.email = "Enter your email address.";
  if (repeatedOrderId && draft.repeats !== repeatedOrderId) {
    gaps.repeats = "Tick the box if you want a second order.";
  }
  const problems: FieldErrors = (isCurrent ? quote.problems : trouble?.fieldErrors) ?? {};

  const errors: FieldErrors = {};
  for (const name of FIELD_NAMES) {
    // A refusal stands until its field is edited, or a newer quote has judged it. Each country has
    // its own rules for an address.
    const isSuperseded =
      isEdited(name) ||
      (name.startsWith("address.") && isEdited("address.country")) ||
      (isCurrent && PRICED_FIELDS.includes(name));
    const refused = isSuperseded ? undefined : failure?.fieldErrors?.[name];
    const found = problems[name] ?? (hasTried ? gaps[name] : undefined);
    errors[name] = refused ?? (hasTried || draft[name] ? found : undefined);
  }

  return { errors, hasGaps: Object.keys(gaps).length > 0, revealAll: () => setHasTried(true) };
}
