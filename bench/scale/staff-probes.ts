import { randomUUID } from "node:crypto";
import { CHALLENGED_CARD } from "@/e2e/chaos/cards";
import { orderNumber } from "@/lib/protocol";
import { assertOk, prepareCheckout } from "../purchase";
import { REGULAR } from "./fill";
import {
  daysAgo,
  FULL_PAGE,
  hasFullPage,
  type Probes,
  type Stage,
  timeMutation,
  timeQuery,
} from "./stage";

const key = () => ({ idempotencyKey: randomUUID() });
const hasStatus = (status: string) => (data: { status: string }) => data.status === status;

export function searchProbes(stage: Stage): Probes {
  const { staff, anyOrder, refundedOrder, rarelyNamedOrder, smithsOrder } = stage;
  type Order = ReturnType<typeof anyOrder>;
  type Found = { orders: { id: string }[] };
  const search = (input: object, isRight: (found: Found) => boolean) =>
    timeQuery(staff, "admin.search", input, isRight);
  const hit =
    (queryOf: (order: Order) => string, next = anyOrder) =>
    () => {
      const order = next();
      return search({ query: queryOf(order) }, (it) =>
        it.orders.some(({ id }) => id === order.orderId),
      );
    };
  const miss = (query: () => string) => () =>
    search({ query: query() }, (it) => it.orders.length === 0);
  const start = (length: number) => () =>
    search({ query: anyOrder().email.slice(0, length) }, (it) => it.orders.length > 0);
  /** For a search that fills a page only in the large shop. */
  const eachRow = (query: () => string) => async () => {
    let rows = 0;
    const ms = await search({ query: query() }, ({ orders }) => {
      rows = orders.length;
      return rows > 0;
    });
    return ms / rows;
  };

  return {
    "admin.search, everything": () => search({}, hasFullPage),
    "admin.search, a page deep in the past": () => search({ cursor: anyOrder().orderId }, Boolean),
    "admin.search, an email": hit((it) => it.email),
    "admin.search, the regular's email": () => search({ query: REGULAR }, hasFullPage),
    "admin.search, 1 letter of an email": start(1),
    "admin.search, 3 letters of an email": start(3),
    "admin.search, 6 letters of an email": start(6),
    "admin.search, a rare name": hit((it) => it.name, rarelyNamedOrder),
    "admin.search, a rare surname": hit((it) => it.name.replace(/.* /, ""), rarelyNamedOrder),
    "admin.search, a common surname": () => search({ query: "Smith" }, hasFullPage),
    "admin.search, each row for a common name": eachRow(() => smithsOrder().name),
    "admin.search, each row for a first name": eachRow(() => smithsOrder().name.replace(/ .*/, "")),
    "admin.search, an unknown pair of common names": miss(() => "Maria Omar"),
    "admin.search, an order number": hit((it) => orderNumber(it.orderId)),
    "admin.search, an order's id": hit((it) => it.orderId),
    "admin.search, a payment's key at Stripe": hit((it) => `payment_${it.paymentId}_confirm`),
    "admin.search, an intent": hit((it) => it.intentId),
    "admin.search, a charge": hit((it) => it.chargeId),
    "admin.search, a refund": hit((it) => it.refundId, refundedOrder),
    "admin.search, an idempotency key": hit((it) => it.key),
    "admin.search, an unknown email": miss(() => `${anyOrder().email}.au`),
    "admin.search, an unknown id": miss(randomUUID),
    "admin.search, an unknown intent": miss(() => `${anyOrder().intentId}x`),
  };
}

export function adminProbes({ shop, staff, anyOrder, shippedOrder, regularsOrder }: Stage): Probes {
  const inspect = (next: typeof anyOrder) => () =>
    timeQuery(staff, "admin.order", { orderId: next().orderId }, (it) => it.timeline.length > 0);
  return {
    "admin.order": inspect(anyOrder),
    "admin.order, the regular's": inspect(regularsOrder),
    "admin.order, with a parcel": () =>
      timeQuery(
        staff,
        "admin.order",
        { orderId: shippedOrder().orderId },
        (it) => it.parcels.length > 0,
      ),
    "admin.resendReceipt": () =>
      timeMutation(staff, "admin.resendReceipt", { ...key(), orderId: anyOrder().orderId }),
    "admin.toShip": () => timeQuery(staff, "admin.toShip", undefined, hasFullPage),
    async "admin.toShip, after a cursor"() {
      const cursor = (await staff.query("admin.toShip")).data.orders[4].id;
      return timeQuery(staff, "admin.toShip", { cursor }, hasFullPage);
    },
    "admin.attention": () =>
      timeQuery(staff, "admin.attention", undefined, (it) => it.disputes.length === FULL_PAGE),
    "admin.holds": () => timeQuery(staff, "admin.holds"),
    "admin.debits": () => timeQuery(staff, "admin.debits"),
    "admin.debitCount": () => timeQuery(staff, "admin.debitCount"),
    "admin.acceptCharge, repeated": () =>
      timeMutation(staff, "admin.acceptCharge", { orderId: anyOrder().orderId }),
    async "admin.resendMail"() {
      const mail = { id: randomUUID(), recipient: "a@example.com", subject: "", body: "" };
      await shop.sql`insert into mails ${shop.sql({ ...mail, status: "rejected" })}`;
      return timeMutation(staff, "admin.resendMail", { mailId: mail.id }, hasStatus("queued"));
    },
    async "admin.resolveAlarm"() {
      const alarm = { kind: "stray_charge", subject: randomUUID(), message: "" };
      await shop.sql`insert into alarms ${shop.sql(alarm)}`;
      return timeMutation(staff, "admin.resolveAlarm", alarm);
    },
    async "admin.cancelOrder"() {
      const { customer, input } = await prepareCheckout(shop);
      const confirmationToken = shop.simulator.createToken(CHALLENGED_CARD);
      const { orderId } = (await customer.mutate("checkout.pay", { ...input, confirmationToken }))
        .data;
      return timeMutation(staff, "admin.cancelOrder", { ...key(), orderId }, hasStatus("canceled"));
    },
  };
}

export function booksProbes({ staff }: Stage): Probes {
  const stats = (period?: object) => () =>
    timeQuery(staff, "admin.stats", period, (it) => it.totals.sales > 0);
  const holders = (input?: object) =>
    timeQuery(staff, "admin.creditHolders", input, (it) => it.holders.length === FULL_PAGE);
  return {
    "admin.stats": stats(),
    "admin.stats, 90 days by day": stats({ from: daysAgo(189), to: daysAgo(100) }),
    "admin.stats, a year by month": stats({ from: daysAgo(375), to: daysAgo(10) }),
    "admin.stats, all time": stats({}),
    "admin.creditHolders": () => holders(),
    async "admin.creditHolders, after a cursor"() {
      return holders({ cursor: (await staff.query("admin.creditHolders")).data.holders[4] });
    },
  };
}

/** Each parcel is undone again, so that the small shop does not run out of orders to ship. */
export function parcelProbes({ staff, unshippedOrder }: Stage): Probes {
  const newParcel = () => ({ orderId: unshippedOrder().orderId, parcelId: randomUUID() });
  const undo = (parcel: object) => timeMutation(staff, "admin.undoParcel", parcel);
  async function shipped() {
    const parcel = newParcel();
    assertOk(await staff.mutate("admin.markShipped", parcel));
    return parcel;
  }
  return {
    "admin.markShipped"() {
      const parcel = newParcel();
      return timeMutation(staff, "admin.markShipped", parcel).finally(() => undo(parcel));
    },
    async "admin.setTracking"() {
      const parcel = { ...(await shipped()), carrier: "Post", trackingUrl: null };
      return timeMutation(staff, "admin.setTracking", parcel).finally(() => undo(parcel));
    },
    "admin.undoParcel": async () => undo(await shipped()),
  };
}

export function refundProbes({ shop, staff }: Stage): Probes {
  /** The simulator must know the charge, so it cannot be one from the past. */
  async function newPayment(): Promise<string> {
    const { customer, input } = await prepareCheckout(shop);
    return (await customer.mutate("checkout.pay", input)).data.paymentId;
  }

  return {
    async "refunds.create"() {
      const input = { ...key(), paymentId: await newPayment(), amount: 100 };
      return timeMutation(staff, "refunds.create", input, hasStatus("succeeded"));
    },
    async "refunds.create, by lines"() {
      const lines = [{ productId: "field-guide", quantity: 1 }];
      const input = { ...key(), paymentId: await newPayment(), lines };
      return timeMutation(staff, "refunds.create", input, hasStatus("succeeded"));
    },
    async "refunds.get"() {
      const input = { ...key(), paymentId: await newPayment(), amount: 100 };
      const { refundId } = (await staff.mutate("refunds.create", input)).data;
      return timeQuery(staff, "refunds.get", { refundId }, hasStatus("succeeded"));
    },
    "refunds.abandon": () => timeMutation(staff, "refunds.abandon", key(), hasStatus("failed")),
    async "refunds.writeOff"() {
      const refundId = randomUUID();
      await shop.sql`insert into refunds (id, payment_id, card_amount, staff_email, sends, created_at)
        values (${refundId}, ${await newPayment()}, 100, 'staff@example.com', 1, now() - interval '1 day')`;
      return timeMutation(staff, "refunds.writeOff", { refundId }, hasStatus("failed"));
    },
  };
}
