import { useEffect, useId, useState } from "react";
import { useLatestAccount } from "@/app/_hooks/use-account";
import type { MethodChoice } from "@/app/_hooks/use-card-payment";
import { describeSaved, useSavedMethods } from "@/app/_hooks/use-saved-methods";
import { useShop } from "@/app/_hooks/use-shop";
import { type Charge, offeredMethods, rulesOf } from "@/lib/payment-methods";
import { Choice } from "./choice";

export interface SavingProps {
  /** The account's email. */
  account: string;
  charge: Charge;
  choice: MethodChoice;
  isLocked: boolean;
}

/** The page outlives a sign-out in another tab, and then shows the next customer's cart. */
function useHasLeft(account: string): boolean {
  const latest = useLatestAccount();
  return latest !== undefined && latest?.email !== account;
}

/** The account's saved methods that can take this charge. If they cannot be listed, the form is as usual. */
export function SavedChoices({ account, charge, choice, isLocked }: SavingProps) {
  const { saved, setSaved } = choice;
  const offered: string[] = offeredMethods(useShop().paymentMethods, charge);
  const { data: listed = [] } = useSavedMethods(account);
  const usable = useHasLeft(account) ? [] : listed.filter((it) => offered.includes(it.method));
  const isGone = saved !== null && !usable.some((it) => it.id === saved.id);
  useEffect(() => {
    if (isGone) setSaved(null);
  }, [isGone, setSaved]);
  useEffect(() => () => setSaved(null), [setSaved]);

  if (usable.length === 0) return null;
  return (
    <fieldset disabled={isLocked} className="min-w-0 space-y-2">
      <legend className="mb-1.5 text-sm font-medium">Saved ways to pay</legend>
      {usable.map((it) => (
        <Choice
          key={it.id}
          name="saved"
          checked={it.id === saved?.id}
          onChange={() => setSaved(it)}
        >
          <span className="font-medium">{describeSaved(it)}</span>
        </Choice>
      ))}
      <Choice name="saved" checked={!saved} onChange={() => setSaved(null)}>
        <span className="font-medium">Another way to pay</span>
      </Choice>
    </fieldset>
  );
}

export function SaveConsent({ account, charge, choice, isLocked }: SavingProps) {
  const { method, saved, savesMethod, setSavesMethod } = choice;
  const { name, paymentMethods } = useShop();
  const id = useId();
  // Consent is for one payment's method, so the next form starts unticked.
  useEffect(() => () => setSavesMethod(false), [setSavesMethod]);
  const [tickedFor, setTickedFor] = useState(method);
  const hasLeft = useHasLeft(account);
  // Not during a payment, whose token must have the usage that its request has.
  const hasLapsed = savesMethod && !isLocked && (hasLeft || method !== tickedFor);
  useEffect(() => {
    if (hasLapsed) setSavesMethod(false);
  }, [hasLapsed, setSavesMethod]);

  const { canBeSaved, account: noun } = rulesOf(method);
  if (saved || hasLeft || !(canBeSaved || savesMethod)) return null;
  const hidesSome = offeredMethods(paymentMethods, charge).some((it) => !rulesOf(it).canBeSaved);
  return (
    <div className="text-sm">
      <label className="flex items-center gap-3 font-medium">
        <input
          type="checkbox"
          checked={savesMethod}
          disabled={isLocked}
          onChange={(event) => {
            setTickedFor(method);
            setSavesMethod(event.target.checked);
          }}
          aria-describedby={id}
          className="size-5 shrink-0 accent-brand"
        />
        {`Save this ${noun} for next time`}
      </label>
      <p id={id} className="mt-1 pl-8 text-muted">
        {`Stripe keeps its details for ${name}, which never sees the full number. You can remove it on your account page.`}
        {savesMethod && hidesSome && " Untick this to see the ways to pay that can't be saved."}
      </p>
    </div>
  );
}
