import { Fragment, type ReactNode } from "react";
import { Field } from "@/app/_components/field";
import { PaymentForm } from "@/app/_components/payment-form";
import { useMoney } from "@/app/_hooks/use-shop";
import type { Countries } from "@/app/_lib/api";
import { chargeLimits } from "@/lib/money";
import { rulesOf } from "@/lib/payment-methods";
import type { CardFormConfig } from "@/server/runtime/config";
import { AddressFields } from "./address-fields";
import { PayNotices } from "./pay-notices";
import { RepeatQuestion } from "./repeat-question";
import { ShippingOptions } from "./shipping-options";
import type { CheckoutState } from "./use-checkout";

interface Props {
  checkout: CheckoutState;
  cardForm: CardFormConfig;
  countries?: Countries;
  note?: ReactNode;
}

export function CheckoutForm({ checkout, cardForm, countries, note }: Props) {
  const { attempt, pricing, bill, credit, cardAmount, account } = checkout;
  const { currency } = bill;
  const money = useMoney();
  const asksAddress = pricing.quote.needs !== "nothing";
  // The Payment Element will not load below the minimum. The server explains it at the click.
  const amount = Math.max(cardAmount, chargeLimits(currency).min);

  function describePayment(): string {
    if (checkout.awaitsAddress) return "Pay";
    if (bill.total === 0) return "Place your order";
    if (cardAmount === 0) return `Pay ${money(bill.total, currency)} with credit`;
    const how = credit.amount > 0 ? ` ${rulesOf(attempt.choice.method).phrase}` : "";
    return `Pay ${money(cardAmount, currency)}${how}`;
  }

  return (
    <PaymentForm
      title={asksAddress ? "Your details" : "Payment"}
      attempt={attempt}
      card={cardAmount > 0 ? { settings: cardForm, amount, currency, account } : null}
      submitLabel={describePayment()}
      isHeld={!checkout.isPriced}
      onSubmit={checkout.pay}
      question={
        <>
          {note}
          <RepeatQuestion {...checkout} />
          <PayNotices {...checkout} />
        </>
      }
    >
      {/* The fields are uncontrolled, so they are remounted to show an order, or the draft again. */}
      <Fragment key={checkout.liveOrder?.id}>
        <Field
          label="Email"
          type="email"
          autoComplete="email"
          placeholder="you@example.com"
          required
          {...checkout.field("email")}
        />
        {asksAddress && <AddressFields checkout={checkout} countries={countries} />}
        {!checkout.liveOrder && <ShippingOptions {...checkout} />}
        {asksAddress && <h2 className="pt-2 font-semibold">Payment</h2>}
        <DiscountField {...checkout} />
      </Fragment>
      {credit.offered > 0 && <CreditChoice {...checkout} />}
    </PaymentForm>
  );
}

function DiscountField(checkout: CheckoutState) {
  const { discount, discountCode, currency } = checkout.bill;
  const money = useMoney();
  return (
    <div>
      <Field
        label="Discount code (optional)"
        autoComplete="off"
        autoCapitalize="characters"
        spellCheck={false}
        // Enter here means "apply the code", which needs no key, and must not mean "pay".
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        {...checkout.field("discountCode")}
      />
      {discountCode && (
        <p className="mt-1.5 text-sm text-brand wrap-anywhere">
          {discountCode} takes off {money(discount, currency)}.
        </p>
      )}
    </div>
  );
}

function CreditChoice({ credit, attempt, setValue, bill: { currency } }: CheckoutState) {
  const money = useMoney();
  return (
    <label className="flex items-center gap-3 rounded-xl bg-brand-soft p-4 text-sm">
      <input
        type="checkbox"
        checked={credit.amount > 0}
        disabled={!attempt.canStart}
        onChange={(event) => setValue("usesCredit", event.target.checked ? "yes" : "")}
        className="size-5 shrink-0 accent-brand"
      />
      <span>
        <span className="block font-medium">
          Use {money(credit.offered, currency)} of store credit
        </span>
        <span className={attempt.isBusy ? "invisible" : "text-muted"}>
          You have {money(credit.balance, currency)}.
        </span>
      </span>
    </label>
  );
}
