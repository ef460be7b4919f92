import { withTimeout } from "@payonce/trpc/attempt";
import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useHydrated } from "@/app/_hooks/use-browser";
import { useShowCart } from "@/app/_hooks/use-cart";
import type { Inputs } from "@/app/_lib/api";
import { api, inOneTab, messageOf } from "@/app/_lib/client";

/** Puts a canceled order's products in the cart, and goes there. */
export function OrderAgain({ label, ...input }: Inputs["cart"]["reorder"] & { label: string }) {
  const router = useRouter();
  const isHydrated = useHydrated();
  const { mutate, error, isPending } = useMutation({
    // Offline, fail where the customer can see it instead of pausing.
    networkMode: "always",
    mutationFn() {
      const options = withTimeout();
      // From a mail's link, this may start a guest.
      return inOneTab(options.signal, () => api.cart.reorder.mutate(input, options));
    },
    onSuccess: useShowCart(),
  });
  return (
    <div>
      <button
        type="button"
        disabled={!isHydrated}
        aria-disabled={isPending || undefined}
        onClick={() => mutate(undefined, { onSuccess: () => router.push("/cart") })}
        className="button w-full"
      >
        {label}
      </button>
      {error && (
        <p role="alert" className="mt-2 text-sm text-danger">
          {messageOf(error)}
        </p>
      )}
    </div>
  );
}
