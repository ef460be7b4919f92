import { skipToken, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "@/app/_components/link";
import { useMoney } from "@/app/_hooks/use-money";
import { messageOf } from "@/app/_lib/client";
import { useTRPC } from "@/app/_lib/use-trpc";
import { exchangeRate } from "../_form/parsers";

interface Props {
  from: string;
  to: string;
}

export function CurrencyChange({ from, to, children }: Props & { children: ReactNode }) {
  return (
    <div className="space-y-3 rounded-xl bg-wait-soft p-4">
      {children}
      <p>
        Existing store credit stays in {from.toUpperCase()} and cannot be spent once the shop sells
        in {to.toUpperCase()}, so refund it first.{" "}
        <Link href="/admin/credit" className="link">
          See who holds credit
        </Link>
      </p>
    </div>
  );
}

export function ConversionPreview({ from, to, typedRate }: Props & { typedRate: string }) {
  const show = useMoney();
  const rate = exchangeRate(typedRate);
  const { data, error } = useQuery(
    useTRPC().manage.previewConversion.queryOptions(
      "value" in rate ? { from, to, exchangeRate: rate.value } : skipToken,
      { retry: false, networkMode: "always" },
    ),
  );
  const problem = error && (error.data?.fieldErrors?.exchangeRate ?? messageOf(error));
  return (
    <>
      <p aria-live="polite" className="font-semibold">
        {data
          ? `A price of ${show(data.before, from)} becomes ${show(data.after, to)}.`
          : (problem ?? "Enter the rate to see an example.")}
      </p>
      <p>Saving converts every price, shipping rate and fixed discount.</p>
    </>
  );
}
