import Link from "next/link";
import { Field } from "@/app/_components/field";
import { PaymentForm } from "@/app/_components/payment-form";
import { formatMoney } from "@/lib/money";
import type { CardFormConfig } from "@/server/config";
import type { CheckoutState } from "./use-checkout";

interface Props extends CheckoutState {
  cardForm: CardFormConfig;
  email?: string;
  /** A recent order for exactly the things in this cart. */
  repeatedOrderId?: string;
}

export function CheckoutForm(props: Props) {
  const { cart, attempt, credit, needsCard, pay, repeatedOrderId } = props;
  const { total, currency } = cart;
  const amount = total - credit.amount;
  const show = (money: number) => formatMoney(money, currency);
  const cardLabel = credit.amount > 0 ? `Pay ${show(amount)} by card` : `Pay ${show(amount)}`;

  return (
    <PaymentForm
      title="Payment"
      attempt={attempt}
      card={needsCard ? { settings: props.cardForm, amount, currency } : null}
      submitLabel={needsCard ? cardLabel : `Pay ${show(total)} with credit`}
      onSubmit={(values) => pay(String(values.get("email")))}
      question={
        repeatedOrderId && <RepeatQuestion orderId={repeatedOrderId} isLocked={attempt.isBusy} />
      }
    >
      <Field
        label="Email"
        name="email"
        type="email"
        autoComplete="email"
        placeholder="you@example.com"
        defaultValue={props.email}
        required
        readOnly={attempt.isBusy}
        error={attempt.failure?.fieldErrors?.email}
      />
      {credit.offered > 0 && (
        <label className="flex items-center gap-3 rounded-xl bg-brand-soft p-4 text-sm">
          <input
            type="checkbox"
            checked={credit.amount > 0}
            disabled={!attempt.canStart}
            onChange={(event) => credit.choose(event.target.checked)}
            className="size-5 shrink-0 accent-brand"
          />
          <span>
            <span className="block font-medium">Use {show(credit.offered)} of store credit</span>
            <span className={attempt.isBusy ? "invisible" : "text-muted"}>
              You have {show(credit.balance)}.
            </span>
          </span>
        </label>
      )}
    </PaymentForm>
  );
}

function RepeatQuestion({ orderId, isLocked }: { orderId: string; isLocked: boolean }) {
  return (
    <div className="rounded-xl bg-wait-soft p-4 text-sm">
      <p>
        You bought exactly this within the last hour, and{" "}
        <Link href={`/orders/${orderId}`} className="link">
          that order is paid
        </Link>
        . Do you want it again?
      </p>
      <label className="mt-3 flex items-center gap-2.5 font-medium">
        <input type="checkbox" required disabled={isLocked} className="size-5 accent-brand" />
        Yes, buy it again
      </label>
    </div>
  );
}
