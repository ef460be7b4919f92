import { cache } from "react";
import { createPageCaller } from "@/server/trpc/page-caller";

/** `useShop` for server components. A layout, its page and their titles share one read. */
export const getShop = cache(async () => (await createPageCaller()).shop.get());
