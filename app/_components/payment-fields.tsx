import dynamic from "next/dynamic";
import type { CardPayment } from "@/app/_hooks/use-card-payment";
import { useShop } from "@/app/_hooks/use-shop";
import { offeredMethods } from "@/lib/payment-methods";
import type { CardFormConfig } from "@/server/runtime/config";
import { CardForm } from "./card-form/card-form";
import type { SavingProps } from "./saved-methods";

export interface Chargeable {
  settings: CardFormConfig;
  amount: number;
  currency: string;
  /** The email of an account, to which saved methods and saving are offered. */
  account?: string;
}

/** Only an account downloads these, and it can pay without them if they fail to come. */
const forAccounts = (name: "SavedChoices" | "SaveConsent") =>
  dynamic<SavingProps>(
    () =>
      import("./saved-methods").then(
        (parts) => parts[name],
        () => () => null,
      ),
    { ssr: false },
  );
const SavedChoices = forAccounts("SavedChoices");
const SaveConsent = forAccounts("SaveConsent");

/** The ways to pay a charge: the saved ones, the form for another, and the consent to save that. */
export function PaymentFields(props: Chargeable & { attempt: CardPayment }) {
  const { settings, amount, currency, account, attempt } = props;
  const { choice, isBusy: isLocked } = attempt;
  const { savesMethod } = choice;
  const charge = { amount, currency };
  const methods = offeredMethods(useShop().paymentMethods, { ...charge, savesMethod });
  // The payment that waits may be another tab's, or from before a reload, so the fields would mislead.
  const isAtBank = attempt.bankWait !== null;
  const saving = account && !isAtBank && { account, charge, choice, isLocked };
  return (
    <>
      {saving && <SavedChoices {...saving} />}
      {methods.length === 0 && !isLocked ? (
        <p className="text-sm text-danger">The shop has no way to take this amount.</p>
      ) : (
        <CardForm
          {...{ settings, ...charge, methods, savesMethod, isLocked }}
          isHidden={isAtBank || choice.saved !== null}
          onReady={attempt.onCardReady}
          onMethod={choice.setMethod}
        />
      )}
      {saving && <SaveConsent {...saving} />}
    </>
  );
}
