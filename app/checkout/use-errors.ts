import type { Failure } from "@payonce/trpc/attempt";
import { useState } from "react";
import { get } from "react-hook-form";
import { WORDS } from "@/app/_lib/attempt-notice";
import { findGaps } from "@/lib/address";
import {
  addressOf,
  type Draft,
  editsOf,
  FIELD_NAMES,
  type FieldName,
  type FieldTexts,
} from "./draft";
import type { Pricing } from "./use-quote";

const PRICED_FIELDS: FieldName[] = [
  "address.country",
  "address.region",
  "shippingRateId",
  "discountCode",
];

interface Sources {
  isSubmitted: boolean;
  draft: Draft;
  pricing: Pricing;
  failure: Failure | null;
  repeatedOrderId: string | undefined;
}

/**
 * The error beside each field. An empty field has none until Pay has been pressed. They are derived
 * on each render and not stored in the form, since a new quote can add or remove any of them.
 */
export function useFieldErrors({ draft, isSubmitted, pricing, failure, repeatedOrderId }: Sources) {
  const { quote, isCurrent, trouble } = pricing;
  const [refusal, setRefusal] = useState({ failure, draft });
  if (refusal.failure !== failure) setRefusal({ failure, draft });
  const edited = refusal.failure === failure ? editsOf(draft, refusal.draft) : {};

  const gaps: FieldTexts = findGaps(quote, addressOf(draft));
  if (!draft.email.trim()) gaps.email = "Enter your email address.";
  if (repeatedOrderId && draft.repeats !== repeatedOrderId) {
    gaps.repeats = "Tick the box if you want a second order.";
  }
  const problems: FieldTexts = (isCurrent ? quote.problems : trouble?.fieldErrors) ?? {};

  const errors: FieldTexts = {};
  for (const name of FIELD_NAMES) {
    // A refusal stands until its field is edited, or a newer quote has judged it. Each country has
    // its own rules for an address.
    const isSuperseded =
      name in edited ||
      (name.startsWith("address.") && "address.country" in edited) ||
      (isCurrent && PRICED_FIELDS.includes(name));
    const refused = isSuperseded ? undefined : failure?.fieldErrors?.[name];
    const found = problems[name] ?? (isSubmitted ? gaps[name] : undefined);
    errors[name] = refused ?? (isSubmitted || get(draft, name) ? found : undefined);
  }

  return { errors, hasGaps: Object.keys(gaps).length > 0 };
}

/** How the checkout stands now. */
interface Present {
  errors: FieldTexts;
  hasShortage: boolean;
  balance: number;
  cardAmount: number;
  /** The cart, the balance and the quote have all been read since the failure. */
  isCaughtUp: boolean;
}

const { noEffect } = WORDS.payment;

/**
 * The last failure, until its cause is fixed. Its message is rebuilt from the present state, since
 * the fields, the stock and the prices may have changed since the server wrote its own.
 */
export function useStandingFailure(failure: Failure | null, present: Present): Failure | null {
  const [seen, setSeen] = useState<{ failure: Failure; cause: Cause } | null>(null);
  if (!failure) return null;
  const cause = causeOf(failure, present);
  const known = seen?.failure === failure ? seen.cause : undefined;
  if (known === undefined && present.isCaughtUp) setSeen({ failure, cause });

  if (known === false) return null;
  if (known !== undefined && cause !== known) {
    // Dismissed permanently, even if the same cause comes back later.
    setSeen({ failure, cause: false });
    return null;
  }
  return { ...failure, message: messageFor(failure, present.errors) };
}

/** What a refusal was about. It has been put right when this changes, or is false. */
type Cause = boolean | number;

function causeOf(failure: Failure, present: Present): Cause {
  const fields = refusedFields(failure);
  if (fields.length > 0) return fields.some((name) => present.errors[name]);
  switch (failure.reason) {
    case "out_of_stock":
    case "product_gone":
      return present.hasShortage;
    case "credit_short":
      return present.balance;
    case "cart_empty":
    case "total_too_small":
    case "total_too_large":
    case "uneven_amount":
      return present.cardAmount;
    default:
      return true;
  }
}

const refusedFields = ({ fieldErrors }: Failure) =>
  FIELD_NAMES.filter((name) => fieldErrors?.[name]);

function messageFor(failure: Failure, errors: FieldTexts): string | undefined {
  const standing = refusedFields(failure).flatMap((name) => errors[name] ?? []);
  if (standing.length > 0) return [...standing, noEffect].join(" ");
  // The amounts are left to the notice of changes, which follows the quote.
  const isChanged = failure.reason === "total_changed" || failure.reason === "order_changed";
  return isChanged ? `Your order changed after it was shown. ${noEffect}` : failure.message;
}
