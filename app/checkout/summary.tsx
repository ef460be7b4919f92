import dynamic from "next/dynamic";
import { Breakdown } from "@/app/_components/breakdown";
import { LineItems } from "@/app/_components/line-items";
import { Link } from "@/app/_components/link";
import { useMoney } from "@/app/_hooks/use-shop";
import type { CheckoutState } from "./use-checkout";

// Few checkouts meet one, and it brings the code for editing a cart.
const Shortage = dynamic(() => import("./shortage"));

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
