import { Breakdown } from "@/app/_components/breakdown";
import { LineItems } from "@/app/_components/line-items";
import { Link } from "@/app/_components/link";
import { useHydrated } from "@/app/_hooks/use-browser";
import { describeShortage, useSetQuantity } from "@/app/_hooks/use-cart";
import { useMoney } from "@/app/_hooks/use-shop";
import type { Quote } from "@/app/_lib/api";
import { messageOf } from "@/app/_lib/client";
import type { CheckoutState } from "./use-checkout";

export function Summary(props: CheckoutState) {
  const { bill, pricing, errors, isLocked, hasShortage, awaitsAddress } = props;
  const money = useMoney();
  const isUpdating = !pricing.isCurrent && !isLocked;
  const lines = hasShortage
    ? pricing.quote.lines.map((line) => ({ ...line, note: <Shortage {...line} /> }))
    : bill.lines;
  const addressNote =
    pricing.quote.needs === "address"
      ? "Shipping and any tax depend on your address."
      : "Any tax depends on where you are.";
  const news = errors.discountCode ?? errors["address.region"] ?? errors["address.country"];

  return (
    <section
      aria-labelledby="summary"
      className="panel p-5 sm:p-6 md:sticky md:top-20 md:order-last"
    >
      <div className="mb-5 flex items-baseline gap-3">
        <h2 id="summary" className="font-semibold">
          Your order
        </h2>
        {isUpdating && <p className="text-sm text-muted">Updating…</p>}
        <Link href="/cart" className="link ml-auto text-sm">
          Edit
        </Link>
      </div>
      <LineItems lines={lines} currency={bill.currency} />
      <Breakdown {...bill} awaitsAddress={awaitsAddress} />
      {awaitsAddress && <p className="mt-2 text-sm text-muted">{addressNote}</p>}
      <p aria-live="polite" className="sr-only">
        {news ?? (!awaitsAddress && `Your total is ${money(bill.total, bill.currency)}`)}
      </p>
    </section>
  );
}

function Shortage(line: Quote["lines"][number]) {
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
