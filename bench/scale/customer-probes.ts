import { randomUUID } from "node:crypto";
import { CHALLENGED_CARD } from "@/e2e/chaos/cards";
import { SAVED_USAGE } from "@/lib/payment-methods";
import {
  fillCart,
  prepareCheckout,
  sendHeadStart,
  timePayment,
  timePurchase,
  timeRequest,
} from "../purchase";
import { FULL_PAGE, hasFullPage, type Probes, type Stage, timeMutation, timeQuery } from "./stage";

const hasSucceeded = (data: { status: string }) => data.status === "succeeded";

/** All but the guests' are the regular's, who has the most orders and wallet entries to get past. */
export function customerProbes(stage: Stage): Probes {
  const { shop, regular, regularsOrder, regularsPurchase, returnToken } = stage;
  const item = { productId: "icon-set", quantity: 1 };
  const key = () => ({ idempotencyKey: randomUUID() });
  const checkout = () => prepareCheckout(shop, undefined, regular);

  function topUp() {
    const input = { ...key(), amount: 2000, confirmationToken: shop.simulator.createToken() };
    return timeMutation(regular, "wallet.topUp", input, hasSucceeded);
  }

  async function saveCard(): Promise<string> {
    const confirmationToken = shop.simulator.createToken("card", { setupFutureUsage: SAVED_USAGE });
    const input = { ...(await checkout()).input, confirmationToken, savesMethod: true };
    await timeMutation(regular, "checkout.pay", input, hasSucceeded);
    return (await regular.query("savedMethods.list")).data.methods[0].id;
  }

  return {
    "account.customerId": () => timeQuery(regular, "account.customerId", undefined, Boolean),
    "account.startGuest": () => timeMutation(regular, "account.startGuest", {}),
    "payments.onPage": () => timeQuery(regular, "payments.onPage", { page: "/" }),
    "account.get": () => timeQuery(regular, "account.get", undefined, Boolean),
    "shop.get": () => timeQuery(regular, "shop.get"),
    "shop.countries": () => timeQuery(regular, "shop.countries"),
    "catalog.list": () => timeQuery(regular, "catalog.list"),
    "cart.setItem": () => timeMutation(regular, "cart.setItem", item),
    "cart.get": () => timeQuery(regular, "cart.get"),
    async "cart.removeItem"() {
      await fillCart(regular, [item.productId]);
      return timeMutation(regular, "cart.removeItem", item);
    },
    async "checkout.quote"() {
      const { cartId } = (await checkout()).input;
      return timeMutation(regular, "checkout.quote", { cartId, discountCode: "WELCOME10" });
    },
    async "cart.reorder"() {
      const ms = await timeMutation(regular, "cart.reorder", {
        orderId: regularsPurchase().orderId,
      });
      // The later probes pay for a cart with nothing to ship.
      for (const { productId } of (await regular.query("cart.get")).data.lines) {
        await regular.mutate("cart.removeItem", { productId });
      }
      return ms;
    },
    async "checkout.headStart"() {
      const started = await checkout();
      const ms = await timeRequest(() => sendHeadStart(started));
      await timePayment(shop, started);
      return ms;
    },
    "checkout.pay, a new guest": () => timePurchase(shop),
    "checkout.pay, the regular": async () => timePayment(shop, await checkout()),
    async "checkout.pay, with credit"() {
      const { input } = await checkout();
      return timeMutation(regular, "checkout.pay", { ...input, credit: 100 }, hasSucceeded);
    },
    async "checkout.pay, replayed"() {
      const paid = await checkout();
      await timePayment(shop, paid);
      return timePayment(shop, paid);
    },
    "payments.resume": () =>
      timeMutation(
        regular,
        "payments.resume",
        { idempotencyKey: regularsOrder().key },
        hasSucceeded,
      ),
    "payments.afterReturn": () =>
      timeQuery(regular, "payments.afterReturn", { token: returnToken() }, hasSucceeded),
    "savedMethods.remove": async () =>
      timeMutation(regular, "savedMethods.remove", { savedMethodId: await saveCard() }),
    async "savedMethods.list"() {
      const savedMethodId = await saveCard();
      const ms = await timeQuery(
        regular,
        "savedMethods.list",
        undefined,
        (it) => it.methods.length === 1,
      );
      await regular.mutate("savedMethods.remove", { savedMethodId });
      return ms;
    },
    async "payments.abandon"() {
      // A guest each time, because a customer may fail only so often.
      const { customer, input } = await prepareCheckout(shop);
      const confirmationToken = shop.simulator.createToken(CHALLENGED_CARD);
      await customer.mutate("checkout.pay", { ...input, confirmationToken });
      return timeMutation(customer, "payments.abandon", input, (it) => it.reason === "canceled");
    },
    "orders.list": () => timeQuery(regular, "orders.list", undefined, hasFullPage),
    async "orders.list, the second page"() {
      const cursor = (await regular.query("orders.list")).data.nextCursor;
      return timeQuery(regular, "orders.list", { cursor }, hasFullPage);
    },
    "orders.list, without failed ones": () =>
      timeQuery(regular, "orders.list", { withoutFailed: true }, hasFullPage),
    "orders.get": () => timeQuery(regular, "orders.get", { orderId: regularsOrder().orderId }),
    "wallet.topUp": topUp,
    "wallet.get": () => timeQuery(regular, "wallet.get", undefined, (it) => it.balance > 0),
    async "wallet.get, after a cursor"() {
      const firstPage = async () => (await regular.query("wallet.get")).data;
      // The small shop's ledger may not have a second page yet.
      while (!(await firstPage()).nextCursor) await topUp();
      const cursor = (await firstPage()).entries[0].id;
      return timeQuery(regular, "wallet.get", { cursor }, (it) => it.entries.length === FULL_PAGE);
    },
  };
}
