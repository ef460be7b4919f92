import type { ComponentProps } from "react";
import type { UseFormRegisterReturn } from "react-hook-form";
import { rulesOf } from "@/lib/payment-methods";
import type { OrderDetails } from "../../_lib/types";

export function Destination(props: { details: OrderDetails; field: UseFormRegisterReturn }) {
  const { order, payment } = props.details;
  const { account } = rulesOf(payment.method);
  if (order.kind === "top_up") {
    return (
      <p className="text-muted">It goes to the {account}, and the credit is taken back first.</p>
    );
  }
  const whole = payment.amount > 0 ? `The ${account}` : "The way it was paid";
  const isSplit = payment.amount > 0 && payment.creditAmount > 0;
  const original = isSplit ? `The way it was paid, ${account} first` : whole;
  const obstacle =
    (!order.hasAccount && "a guest has no wallet") ||
    (!order.isInShopCurrency && `the shop no longer sells in ${order.currency.toUpperCase()}`);
  const credit = obstacle ? `Store credit (${obstacle})` : "Store credit";
  return (
    <fieldset>
      <legend className="mb-0.5 font-medium">Refund to</legend>
      <Option {...props.field} label={original} value="original" defaultChecked />
      <Option {...props.field} label={credit} value="credit" disabled={Boolean(obstacle)} />
    </fieldset>
  );
}

function Option({ label, ...input }: ComponentProps<"input"> & { label: string }) {
  return (
    <label className="flex min-h-9 items-center gap-2.5 has-disabled:text-muted">
      <input {...input} type="radio" className="size-4 accent-brand" />
      {label}
    </label>
  );
}
