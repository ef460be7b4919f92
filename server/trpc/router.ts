import { router } from "./procedures";
import { admin } from "./routers/admin";
import { checkout, payments, refunds, wallet } from "./routers/money";
import { account, cart, catalog, orders } from "./routers/shop";

export const appRouter = router({
  account,
  admin,
  catalog,
  cart,
  checkout,
  payments,
  orders,
  refunds,
  wallet,
});

export type AppRouter = typeof appRouter;
