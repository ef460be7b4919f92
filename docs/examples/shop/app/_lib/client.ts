import type { TRPCClient } from "@trpc/client";
import { api as shopApi } from "@/app/_lib/client";
import type { router } from "@/server/trpc/procedures";
import type { bookings } from "../../server/bookings/router";
import type { waitlist } from "../../server/waitlist/router";

type Added = ReturnType<typeof router<{ bookings: typeof bookings; waitlist: typeof waitlist }>>;

/** Not for copying. It stands in for the shop's own client, as typed once the routers are added. */
export const api = shopApi as unknown as TRPCClient<Added>;
