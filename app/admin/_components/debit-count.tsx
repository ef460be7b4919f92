import Link from "next/link";
import { counted } from "../_lib/words";

/** Says where the orders are that neither the sales nor the list to ship have yet. */
export function DebitCount({ count }: { count: number }) {
  if (count === 0) return null;
  return (
    <p className="text-sm text-muted">
      <Link href="/admin/debits" className="link">
        {counted(count, "debit")} {count === 1 ? "is" : "are"} processing
      </Link>
      . An order is a sale, and can be shipped, once its money has arrived.
    </p>
  );
}
