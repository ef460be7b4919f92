import { withTimeout } from "@payonce/trpc/attempt";
import { useQuery } from "@tanstack/react-query";
import { useFieldError } from "@/app/_components/field";
import { Link } from "@/app/_components/link";
import type { Quote } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";
import { contentsOf, type Purchase, recentPurchases } from "./repeat-purchase";
import type { CheckoutState } from "./use-checkout";
import type { FirstQuote } from "./use-quote";

/**
 * The recent order, if any, that held the same things. A purchase closes its cart, so the orders are
 * read again whenever the cart is another than the one that the page was rendered with.
 */
export function useRepeatedOrder(
  cartId: string | null,
  { lines }: Pick<Quote, "lines">,
  first: { quote: FirstQuote; purchases: Purchase[] },
) {
  const { data } = useQuery({
    queryKey: ["purchases", cartId],
    queryFn: async () =>
      recentPurchases((await api.orders.list.query({}, withTimeout())).orders, Date.now()),
    enabled: cartId !== null,
    initialData: cartId === first.quote?.cartId ? first.purchases : undefined,
    gcTime: 0,
    refetchOnMount: false,
    retry: true,
  });
  const repeated = data?.find((it) => it.contents === contentsOf(lines));
  return {
    repeatedOrderId: repeated?.orderId,
    isRepeatedProcessing: repeated?.isProcessing,
    knowsPurchases: data !== undefined,
  };
}

/** The answer is part of the draft, so neither a decline nor a reload asks for it again. */
export function RepeatQuestion(props: CheckoutState) {
  const { repeatedOrderId, values, errors, setValue, isLocked } = props;
  const { attributes, message } = useFieldError(errors.repeats);
  if (!repeatedOrderId) return null;
  return (
    <div className="rounded-xl bg-wait-soft p-4 text-sm">
      <p>
        You bought exactly this within the last hour, and{" "}
        <Link href={`/orders/${repeatedOrderId}`} className="link">
          {props.isRepeatedProcessing ? "that order is accepted" : "that order is paid"}
        </Link>
        . Do you want it again?
      </p>
      <label className="mt-3 flex items-center gap-2.5 font-medium">
        <input
          type="checkbox"
          required
          disabled={isLocked}
          checked={isLocked || values.repeats === repeatedOrderId}
          onChange={(event) => setValue("repeats", event.target.checked ? repeatedOrderId : "")}
          className="size-5 accent-brand"
          {...attributes}
        />
        Yes, buy it again
      </label>
      {message}
    </div>
  );
}
