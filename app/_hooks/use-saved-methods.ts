import { withTimeout } from "@payonce/trpc/attempt";
import { useQuery } from "@tanstack/react-query";
import type { SavedMethod } from "@/app/_lib/api";
import { api, asAccount } from "@/app/_lib/client";
import { rulesOf } from "@/lib/payment-methods";

/** Each list is a metered read at Stripe, so it is read once for each form. */
export function useSavedMethods(account: string) {
  return useQuery({
    queryKey: ["saved-methods", account],
    async queryFn() {
      const options = asAccount(account, withTimeout().signal);
      return (await api.savedMethods.list.query(undefined, options)).methods;
    },
    ...{ staleTime: Infinity, gcTime: 0, retry: 1 },
  });
}

export function describeSaved({ method, brand, last4, expiry }: SavedMethod): string {
  const { name } = rulesOf(method);
  const issuer = brand?.replace(/^./, (first) => first.toUpperCase());
  const ending = last4 ? ` ending in ${last4}` : "";
  if (!expiry) return `${name}${issuer ? `, ${issuer}` : ""}${ending}`;
  const month = String(expiry.month).padStart(2, "0");
  return `${issuer ?? name}${ending}, expires ${month}/${expiry.year}`;
}
