import { notFound, redirect } from "next/navigation";
import { cache } from "react";
import { createPageCaller } from "@/server/trpc/page-caller";
import { accountPath } from "./next-path";

/** `useShop` for server components. A layout, its page and their titles share one read. */
export const getShop = cache(async () => (await createPageCaller()).shop.get());

/** The layout and the checkout share one read. */
export const getCart = cache(async () => (await createPageCaller()).cart.get());

/** For pages: sends a guest to sign in, and from there back to `path`. */
export async function requireAccount(path: string) {
  const account = await (await createPageCaller()).account.get();
  return account ?? redirect(accountPath("sign-in", path));
}

const REFUSALS = ["BAD_REQUEST", "NOT_FOUND", "UNAUTHORIZED"];

/** For pages whose address names something: malformed, missing and someone else's look alike. */
export function notFoundIfRefused(error: { code?: string }): never {
  if (REFUSALS.includes(error.code ?? "")) notFound();
  throw error;
}
