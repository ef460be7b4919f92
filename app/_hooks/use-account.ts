import { useQuery } from "@tanstack/react-query";
import type { Account } from "@/app/_lib/api";
import { api } from "@/app/_lib/client";

/** Asks again when the tab comes back: another may have signed in or out, or reset the password. */
export function useLatestAccount(initialData?: Account) {
  return useQuery({
    queryKey: ["account"],
    queryFn: () => api.account.get.query(),
    initialData,
    refetchOnMount: false,
  }).data;
}
