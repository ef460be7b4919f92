import { useState } from "react";
import { Icon } from "@/app/_components/icon";
import { Picture } from "@/app/_components/picture";
import { useHydrated } from "@/app/_hooks/use-browser";
import { describeShortage } from "@/app/_hooks/use-cart";
import { useSetQuantity } from "@/app/_hooks/use-set-quantity";
import { useMoney } from "@/app/_hooks/use-shop";
import type { Cart } from "@/app/_lib/api";
import { messageOf } from "@/app/_lib/client";
import { MAX_QUANTITY } from "@/lib/protocol";

interface Props {
  line: Cart["lines"][number];
  currency: Cart["currency"];
  isFrozen: boolean;
}

export function CartLine({ line, currency, isFrozen }: Props) {
  const { mutate, error } = useSetQuantity(line.productId);
  const money = useMoney();
  const isHydrated = useHydrated();
  // Quick clicks count from the last quantity asked for, not from the last one confirmed.
  const [askedFor, setAskedFor] = useState<number | null>(null);
  const quantity = askedFor ?? line.quantity;
  const available = line.isArchived ? 0 : Math.min(line.stock ?? MAX_QUANTITY, MAX_QUANTITY);
  // A frozen cart's own payment holds its stock, so none being left is no shortage.
  const shortage = !isFrozen && describeShortage({ ...line, quantity });

  const stepTo = (target: number) => ({
    isPossible: target >= 1 && target <= available,
    onStep() {
      setAskedFor(target);
      // React Query calls this for the latest request only.
      mutate(target, { onSettled: () => setAskedFor(null) });
    },
  });

  return (
    <li className="flex items-start gap-4 py-5">
      <Picture url={line.pictureUrl} className="w-20 rounded-xl sm:w-28" />
      <div className="min-w-0 flex-1">
        <div className="flex justify-between gap-3 font-medium">
          <h2 className="wrap-anywhere">{line.name}</h2>
          <p className="tabular-nums">{money(line.unitPrice * quantity, currency)}</p>
        </div>
        <fieldset
          disabled={isFrozen || !isHydrated}
          className="mt-3 flex min-w-0 flex-wrap items-center justify-between gap-x-4 gap-y-1"
        >
          <div className="flex items-center rounded-lg border border-ink/20">
            <StepButton
              icon="minus"
              label={`Fewer ${line.name}`}
              {...stepTo(Math.min(quantity - 1, available))}
            />
            <p className="min-w-7 text-center text-sm font-medium tabular-nums">
              <span className="sr-only">Quantity </span>
              {quantity}
            </p>
            <StepButton icon="plus" label={`More ${line.name}`} {...stepTo(quantity + 1)} />
          </div>
          <button
            type="button"
            onClick={() => mutate(0)}
            className="h-10 text-sm text-muted underline underline-offset-4 enabled:hover:text-ink disabled:opacity-50"
          >
            Remove<span className="sr-only"> {line.name}</span>
          </button>
        </fieldset>
        <p role="alert" className="text-sm text-danger not-empty:mt-2">
          {error ? messageOf(error) : shortage}
        </p>
      </div>
    </li>
  );
}

interface StepProps {
  icon: "minus" | "plus";
  label: string;
  isPossible: boolean;
  onStep(): void;
}

function StepButton({ icon, label, isPossible, onStep }: StepProps) {
  return (
    <button
      type="button"
      aria-label={label}
      aria-disabled={!isPossible}
      onClick={isPossible ? onStep : undefined}
      className="grid size-10 place-items-center rounded-lg disabled:opacity-30 aria-disabled:cursor-default aria-disabled:opacity-30"
    >
      <Icon name={icon} className="size-4" />
    </button>
  );
}
