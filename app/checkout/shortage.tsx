import { useHydrated } from "@/app/_hooks/use-browser";
import { describeShortage } from "@/app/_hooks/use-cart";
import { useSetQuantity } from "@/app/_hooks/use-set-quantity";
import type { Quote } from "@/app/_lib/api";
import { messageOf } from "@/app/_lib/client";

/** Says why a line cannot be bought as it stands, and offers to put that right. */
export default function Shortage(line: Quote["lines"][number]) {
  const { mutate, error } = useSetQuantity(line.productId);
  const isHydrated = useHydrated();
  const shortage = describeShortage(line);
  if (!shortage) return null;
  const left = line.isArchived ? 0 : (line.stock ?? 0);
  const action = (label: string, quantity: number) => (
    <button
      type="button"
      disabled={!isHydrated}
      onClick={() => mutate(quantity)}
      className="link py-1"
    >
      {label}
      <span className="sr-only"> {line.name}</span>
    </button>
  );
  return (
    <>
      <p aria-live="polite" className="font-medium text-danger">
        {error ? messageOf(error) : shortage}
      </p>
      <p className="flex gap-4">
        {left > 0 && action(`Keep ${left}`, left)}
        {action("Remove", 0)}
      </p>
    </>
  );
}
