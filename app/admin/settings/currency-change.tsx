import { skipToken, useQuery } from "@tanstack/react-query";
import { Link } from "@/app/_components/link";
import { useMoney } from "@/app/_hooks/use-money";
import { messageOf } from "@/app/_lib/client";
import { useTRPC } from "@/app/_lib/use-trpc";
import { type Binding, Text } from "../_form/controls";
import { exchangeRate } from "../_form/typed";

interface Props {
  from: string;
  to: string;
  /** Left out when there is no price to convert. */
  rate?: Binding<string>;
}

export function CurrencyChange({ from, to, rate }: Props) {
  return (
    <div className="space-y-3 rounded-xl bg-wait-soft p-4">
      {rate && <Conversion from={from} to={to} field={rate} />}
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

function Conversion({ from, to, field }: Omit<Props, "rate"> & { field: Binding<string> }) {
  const show = useMoney();
  const rate = exchangeRate(field.value);
  const { data, error } = useQuery(
    useTRPC().manage.previewConversion.queryOptions(
      "value" in rate ? { from, to, exchangeRate: rate.value } : skipToken,
      { retry: false, networkMode: "always" },
    ),
  );
  const [oldCode, newCode] = [from.toUpperCase(), to.toUpperCase()];
  const problem = error && (error.data?.fieldErrors?.exchangeRate ?? messageOf(error));
  return (
    <>
      <Text {...field} label={`Exchange rate: 1 ${oldCode} in ${newCode}`} inputMode="decimal" />
      <p aria-live="polite" className="font-semibold">
        {data
          ? `A price of ${show(data.before, from)} becomes ${show(data.after, to)}.`
          : (problem ?? "Enter the rate to see an example.")}
      </p>
      <p>Saving converts every price, shipping rate and fixed discount.</p>
    </>
  );
}
