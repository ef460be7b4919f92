import type { Metadata } from "next";
import { Badge } from "@/app/_components/badge";
import { Link } from "@/app/_components/link";
import { Notice } from "@/app/_components/notice";
import { getShop, notFoundIfRefused } from "@/app/_lib/page-data";
import { formatMoney } from "@/lib/money";
import { ListItem, ListSection } from "../_components/section";
import { requireStaff } from "../_lib/staff";

export const metadata: Metadata = { title: "Store credit" };

export default async function CreditPage(props: {
  searchParams: Promise<{ currency?: string; balance?: string; customerId?: string }>;
}) {
  const { admin } = await requireStaff("/admin/credit");
  const { currency = "", balance, customerId } = await props.searchParams;
  const cursor = customerId ? { currency, balance: Number(balance), customerId } : undefined;
  const [{ holders, nextCursor }, shop] = await Promise.all([
    admin.creditHolders({ cursor }).catch(notFoundIfRefused),
    getShop(),
  ]);
  return (
    <div className="space-y-6">
      <h1 className="title">Store credit</h1>
      {holders.length === 0 && (
        <Notice tone="good" title={cursor ? "Nobody else holds credit" : "Nobody holds credit"}>
          Customers with a balance in their wallet would be listed here.
        </Notice>
      )}
      <ListSection
        title="Who holds credit"
        detail="Credit in an earlier currency cannot be spent. To return it, refund the top-up that bought it."
      >
        {holders.map(({ customerId, email, balance, currency }) => (
          <ListItem
            key={`${customerId} ${currency}`}
            aside={
              <p className="flex items-center gap-3 font-medium tabular-nums">
                {currency !== shop.currency && <Badge tone="waiting">Earlier currency</Badge>}
                {formatMoney(balance, currency, shop.locale)}
              </p>
            }
          >
            <Link
              href={{ pathname: "/admin", query: { q: email } }}
              prefetch={false}
              className="link"
            >
              {email}
            </Link>
          </ListItem>
        ))}
      </ListSection>
      {nextCursor && (
        <Link href={{ query: nextCursor }} className="button-quiet">
          More
        </Link>
      )}
    </div>
  );
}
