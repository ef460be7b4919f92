import { cache } from "react";
import { createPageCaller } from "@/server/trpc/page-caller";

/** The layout and the checkout share one read. */
export const getCart = cache(async () => (await createPageCaller()).cart.get());
