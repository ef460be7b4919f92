import { router } from "./procedures";
import { admin } from "./routers/admin";
import { checkout } from "./routers/checkout";
import { manage } from "./routers/manage";
import { orders } from "./routers/orders";
import { payments, savedMethods } from "./routers/payments";
import { refunds } from "./routers/refunds";
import { account, cart, catalog, shop } from "./routers/shop";
import { wallet } from "./routers/wallet";

export const appRouter = router({
  account,
  admin,
  manage,
  shop,
  catalog,
  cart,
  checkout,
  payments,
  savedMethods,
  orders,
  refunds,
  wallet,
});

export type AppRouter = typeof appRouter;
