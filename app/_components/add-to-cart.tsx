"use client";

import { DEFAULT_TIMINGS } from "@payonce/trpc/attempt";
import { useMutation } from "@tanstack/react-query";
import { isTRPCClientError } from "@trpc/client";
import { useRouter } from "next/navigation";
import { useRef, useState } from "react";
import { useHydrated } from "@/app/_hooks/use-browser";
import { useCart, useShowCart } from "@/app/_hooks/use-cart";
import type { Cart, Product } from "@/app/_lib/api";
import { api, messageOf } from "@/app/_lib/client";
import { MAX_QUANTITY } from "@/lib/protocol";
import { Icon } from "./icon";

const quantityIn = ({ lines }: Cart, productId: string) =>
  lines.find((line) => line.productId === productId)?.quantity ?? 0;

export function AddToCart({ id, name, stock }: Pick<Product, "id" | "name" | "stock">) {
  const isHydrated = useHydrated();
  const quantity = quantityIn(useCart(), id);
  const { add, isPending, error, wanted } = useAddOne(id);
  const isInCart = quantity > 0;
  const isSoldOut = stock === 0 && !isInCart;
  const isSpent = isInCart || isPending;

  return (
    <>
      <button
        type="button"
        disabled={!isHydrated || isSoldOut}
        // Not `disabled`, which would drop the keyboard's focus.
        aria-disabled={isSpent}
        onClick={() => isSpent || add()}
        className={`button-quiet w-full ${isInCart ? "cursor-default border-transparent bg-brand-soft text-brand opacity-100" : ""}`}
      >
        {isSpent && <Icon name={isInCart ? "check" : "spinner"} className="size-4" />}
        <span>{isInCart ? "In your cart" : isSoldOut ? "Sold out" : "Add to cart"}</span>
        <span className="sr-only"> {name}</span>
      </button>
      {error && quantity < (wanted ?? 1) && (
        <p role="alert" className="mt-2 text-sm text-danger">
          {messageOf(error)}
        </p>
      )}
    </>
  );
}

/**
 * The page may be stale, so this asks what the cart holds now, and sets one more. After a failure
 * it sets that same quantity again, since the first request may have arrived.
 */
function useAddOne(productId: string) {
  const router = useRouter();
  const showCart = useShowCart();
  const [wanted, setWanted] = useState<number | null>(null);
  const isRunning = useRef(false);
  const { mutate, isPending, error } = useMutation({
    // Queued behind the cart's other edits. Offline it fails visibly instead of pausing.
    ...{ scope: { id: "cart" }, networkMode: "always" },
    async mutationFn() {
      const options = { signal: AbortSignal.timeout(DEFAULT_TIMINGS.tryTimeoutMs) };
      const held = quantityIn(await api.cart.get.query(undefined, options), productId);
      const quantity = Math.max(held, wanted ?? Math.min(held + 1, MAX_QUANTITY));
      setWanted(quantity);
      return api.cart.setItem.mutate({ productId, quantity, requireStock: true }, options);
    },
    async onSuccess(cart) {
      await showCart(cart);
      setWanted(null);
    },
    onError(failure) {
      api.cart.get.query().then(showCart, () => {});
      if (isTRPCClientError(failure) && failure.data?.reason === "out_of_stock") router.refresh();
    },
    onSettled() {
      isRunning.current = false;
    },
  });

  function add() {
    // The second click of a double click can come before the next render.
    if (isRunning.current) return;
    isRunning.current = true;
    mutate();
  }

  return { add, isPending, error, wanted };
}
