import { useState } from "react";
import { useForm } from "react-hook-form";
import { Field } from "@/app/_components/field";
import { useMoney } from "@/app/_hooks/use-shop";
import { editableAmount } from "@/lib/money";
import { parseMoney } from "@/lib/parse-money";
import { refundForUnits } from "@/lib/pricing";
import { findRefundObstacle } from "@/lib/refund-rules";
import { nameUnits } from "@/lib/units";
import { Confirmation } from "../../_components/confirmation";
import type { OrderDetails } from "../../_lib/types";
import { Destination } from "./refund-destination";
import { type LinePick, readPick, refundableUnits, UnitPicker } from "./refund-units";
import type { RefundChoice } from "./use-refund";

type Values = Pick<RefundChoice, "destination"> & { amount: string };

interface Props {
  details: OrderDetails;
  canSubmit: boolean;
  onSubmit(choice: RefundChoice): void;
}

export function RefundForm({ details, canSubmit, onSubmit }: Props) {
  const money = useMoney();
  const { order, lines, refundSums } = details;
  const { currency } = order;
  const { refundable } = refundSums;
  // It opens as a refund of everything. There is a pick for each of the order's lines.
  const [picks, setPicks] = useState(
    lines.map((it): LinePick => ({ quantity: refundableUnits(it) })),
  );
  const { register, handleSubmit, watch, setValue, clearErrors, formState } = useForm<Values>({
    defaultValues: { amount: editableAmount(refundable, currency), destination: "original" },
    reValidateMode: "onSubmit",
  });
  const [hasPicked, setHasPicked] = useState(false);
  const [review, setReview] = useState<RefundChoice>();

  const readPicks = (all: LinePick[]) => lines.map((it, at) => readPick(it, all[at]));
  const picked = readPicks(picks);
  const worthOf = (all: typeof picked) =>
    Math.min(
      all.reduce((sum, it) => sum + refundForUnits(it.line, it.quantity, currency), 0),
      refundable,
    );
  const isFree = picked.some((it) => it.quantity > 0) && worthOf(picked) === 0;
  const parsed = readAmount(watch("amount"), { refundable, currency, isFree }, money);

  function onPickChange(index: number, change: LinePick) {
    const changed = picks.with(index, { ...picks[index], ...change });
    setPicks(changed);
    if (change.quantity === undefined) return;
    setHasPicked(true);
    clearErrors("amount");
    setValue("amount", editableAmount(worthOf(readPicks(changed)), currency));
  }

  function onAmountChange() {
    clearErrors("amount");
    // An amount by itself is goodwill, and must not refund the goods too.
    if (!hasPicked) setPicks(lines.map(() => ({ quantity: 0 })));
  }

  function startReview({ destination }: Values) {
    if ("error" in parsed) return;
    const hasUnits = ({ quantity }: { quantity: number }) => quantity > 0;
    setReview({
      amount: parsed.amount || undefined,
      destination,
      lines: picked
        .flatMap(({ line: { productId }, quantity, returns }) => [
          { productId, quantity: returns, isReturn: true },
          { productId, quantity: quantity - returns },
        ])
        .filter(hasUnits),
      restock: picked
        .map(({ line: { productId }, restock }) => ({ productId, quantity: restock }))
        .filter(hasUnits),
    });
  }

  return (
    <>
      <form method="dialog" onSubmit={handleSubmit(startReview)} hidden={review !== undefined}>
        <fieldset disabled={!canSubmit} className="grid min-w-0 gap-4">
          {picked.map((it, index) => (
            <UnitPicker
              key={it.line.productId}
              {...it}
              onChange={(change) => onPickChange(index, change)}
            />
          ))}
          <div>
            <Field
              label={`Amount (${currency.toUpperCase()})`}
              inputMode="decimal"
              autoComplete="off"
              defaultValue={formState.defaultValues?.amount}
              error={formState.errors.amount?.message}
              {...register("amount", {
                validate: (_, { destination }) =>
                  "error" in parsed
                    ? parsed.error
                    : checkMethod(details, parsed.amount, destination),
                onChange: onAmountChange,
              })}
            />
            {hasPicked && order.shipping > 0 && (
              <p className="mt-1.5 text-muted">
                Units count with their discount and tax. Add any of the{" "}
                {money(
                  lines.reduce((left, it) => left - it.total, order.total),
                  currency,
                )}{" "}
                for shipping yourself.
              </p>
            )}
          </div>
          <Destination
            details={details}
            field={register("destination", { onChange: () => clearErrors("amount") })}
          />
          <button type="submit" className="button">
            Refund {"amount" in parsed && money(parsed.amount, currency)}
          </button>
        </fieldset>
      </form>
      {review && (
        <Confirmation
          question={`Refund ${money(review.amount ?? 0, currency)} ${review.destination === "credit" ? "as store credit" : "the way it was paid"}?`}
          label="Confirm the refund"
          isDisabled={!canSubmit}
          onBack={() => setReview(undefined)}
          onConfirm={() => {
            onSubmit(review);
            setReview(undefined);
          }}
        >
          <RefundEffects details={details} choice={review} />
        </Confirmation>
      )}
    </>
  );
}

function RefundEffects({ details, choice }: { details: OrderDetails; choice: RefundChoice }) {
  const { order, lines, refundSums } = details;
  if (order.kind === "top_up") return <p>The credit leaves the customer's wallet.</p>;
  const goods = nameUnits(choice.lines ?? [], lines).join(", ");
  const restock = nameUnits(choice.restock ?? [], lines).join(", ");
  const isFull = choice.amount === refundSums.refundable;
  const partial = goods
    ? `It is for ${goods}.`
    : "It is goodwill: the customer keeps all the goods.";
  return (
    <>
      <p>{isFull ? "It completes a full refund, so nothing more is delivered." : partial}</p>
      {restock && <p>Back on sale: {restock}.</p>}
    </>
  );
}

function checkMethod(details: OrderDetails, amount: number, destination: Values["destination"]) {
  const { order, payment, refundSums, refundWindows } = details;
  if (destination === "credit") return true;
  const throughStripe = Math.min(amount, refundSums.refundableToCard);
  const paid = { ...payment, currency: order.currency };
  return findRefundObstacle(paid, throughStripe, refundWindows.daysLeft)?.message ?? true;
}

function readAmount(
  typed: string,
  { refundable, currency, isFree }: { refundable: number; currency: string; isFree: boolean },
  money: ReturnType<typeof useMoney>,
) {
  const parsed = parseMoney(typed, currency, { mayBeZero: isFree });
  return "amount" in parsed && parsed.amount > refundable
    ? { error: `Only ${money(refundable, currency)} is left to refund.` }
    : parsed;
}
