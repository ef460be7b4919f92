import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { orderNumber } from "@/lib/protocol";
import { signUp } from "../support/accounts";
import { consoleForTest, copyOrder, idsOf } from "../support/console";
import { cards, inParallel } from "../support/fixtures";

test("search finds an order by everything that names it", async () => {
  const { backend, simulator, read, buy, refund } = await consoleForTest();
  const { orderId, paymentId, input, customer } = await buy({ email: "first_buyer@example.com" });
  await buy({ email: "firstxbuyer@example.com" });
  const { refundId } = (await refund(paymentId, 100)).data;
  const intentId = simulator.intents()[0]?.id ?? "";
  const dispute = simulator.openDispute(intentId);
  await backend.reconcile();

  for (const query of [
    ...["first_buyer@example.com", "  First_Buyer @Example.COM\u200b\n", "first_"],
    await signUp(customer),
    ...[orderId, orderId.toUpperCase(), orderNumber(orderId), `#${orderNumber(orderId)}`],
    ...[paymentId, `payment_${paymentId}`, `payment_${paymentId}_confirm`],
    ...[refundId, `refund_${refundId}`, input.idempotencyKey],
    ...[intentId, simulator.charges()[0]?.id, simulator.refunds()[0]?.id, dispute.id],
  ]) {
    expect(idsOf((await read("search", { query })).orders), query).toEqual([orderId]);
  }
  for (const query of ["%", "_irst", "\\", "buyer", "\ud800", randomUUID()]) {
    expect((await read("search", { query })).orders, query).toEqual([]);
  }
});

test("search pages from the newest order, and refuses what cannot be searched for", async () => {
  const { backend, staff, read, buy } = await consoleForTest();
  const { orderId } = await buy();
  await copyOrder(backend, orderId, 60);

  for (const query of [" ", "customer@"]) {
    const first = await read("search", { query });
    const second = await read("search", { query, cursor: first.nextCursor });
    const ids = idsOf([...first.orders, ...second.orders]);
    expect([ids.length, new Set(ids).size, ids.at(-1)]).toEqual([61, 61, orderId]);
    expect(second.nextCursor).toBeNull();
  }
  for (const input of [{ query: "a\0" }, { query: "a".repeat(5_000) }, { cursor: "next" }]) {
    expect((await staff.query("admin.search", input)).status).toBe(400);
  }
});

test("an order shows every try at its cart, a lookalike, and no secret", async () => {
  const { backend, simulator, staff, buy, refund } = await consoleForTest();
  const declined = await buy({ card: cards.declined });
  const retry = await declined.customer.prepareCheckout(simulator);
  const { orderId, paymentId } = (await declined.customer.mutate("checkout.pay", retry)).data;
  const lookalike = await buy();
  await buy({ email: "another@example.com" });
  await refund(paymentId, 400);
  await backend.services.timeline.flushed();

  const { data, text } = await staff.query("admin.order", { orderId });
  expect(data).toMatchObject({
    order: { status: "paid", total: 1900, hasAccount: false },
    lines: [{ productId: "field-guide", quantity: 1 }],
    payment: { id: paymentId, status: "succeeded" },
    cartPayments: [{ id: declined.paymentId, status: "failed" }],
    recentOrders: [{ id: lookalike.orderId }, { id: declined.orderId }],
    lookalikes: [{ id: lookalike.orderId }],
    refunds: [{ status: "succeeded", cardAmount: 400 }],
    refundSums: { reserved: 400, refundable: 1500 },
    mails: [{ status: "queued" }, { status: "queued" }],
  });
  expect(text).toMatch(/"stripeRequestId":"req_/);
  const [order] = await backend.sql`select access_token from orders where id = ${orderId}`;
  expect(text).not.toContain(order?.access_token);
  expect(text).not.toContain(retry.confirmationToken);
  expect((await staff.query("admin.order", { orderId: randomUUID() })).status).toBe(404);
});

test("50 identical corrections send one receipt, and end the old link and the old mail", async () => {
  const { backend, staff, buy } = await consoleForTest();
  const { orderId } = await buy({ email: "typo@exmaple.com" });
  const queued = () => backend.sql`select recipient, body from mails where order_id = ${orderId}`;
  async function follow(mail?: Record<string, unknown>) {
    const token = String(mail?.body).match(/token=(\S+)/)?.[1];
    return (await backend.customer().query("orders.get", { orderId, token })).status;
  }
  const [old] = await queued();
  expect(await follow(old)).toBe(200);

  const input = { idempotencyKey: randomUUID(), orderId, email: " Right@Example.com " };
  const replies = await inParallel(50, () => staff.mutate("admin.resendReceipt", input));
  expect(replies.map((reply) => reply.data)).toEqual(
    Array(50).fill({ status: "succeeded", email: "right@example.com", isQueued: true }),
  );
  const mails = await queued();
  expect(mails).toMatchObject([{ recipient: "right@example.com" }]);
  expect([await follow(old), await follow(mails[0])]).toEqual([404, 200]);

  await staff.mutate("admin.resendReceipt", { ...input, idempotencyKey: randomUUID() });
  expect(await queued()).toHaveLength(2);
  expect(await follow(mails[0])).toBe(200);
});

test("a resend says when mail is off, and refuses an order that is not paid", async () => {
  const { staff, buy } = await consoleForTest({ env: { SMTP_URL: "off" } });
  const resend = (input: object) =>
    staff.mutate("admin.resendReceipt", { idempotencyKey: randomUUID(), ...input });
  const { orderId } = await buy();

  expect((await resend({ orderId })).error.message).toContain("SMTP_URL is off");
  expect((await resend({ orderId, email: "new@example.com" })).data.isQueued).toBe(false);
  expect((await resend({ orderId, email: "a@example.com,b@example.com" })).status).toBe(400);
  const declined = await buy({ card: cards.declined });
  expect((await resend({ orderId: declined.orderId })).error.data.reason).toBe("not_paid");
});

test("the to-ship list has paid goods until they are shipped or wholly refunded", async () => {
  const { backend, staff, read, buy, refund } = await consoleForTest();
  await backend.sql`update products set requires_shipping = true where id = 'numbered-print'`;
  const address = { country: "HK", name: "試験", line1: "1 Test Street", city: "Testville" };
  const print = { productId: "numbered-print", changes: { address, expectedTotal: 5900 } };
  const unshippable = [await buy(), await buy({ ...print, card: cards.declined })];
  const [first, partly, wholly] = [await buy(print), await buy(print), await buy(print)];
  await refund(partly.paymentId, 100);
  await refund(wholly.paymentId, 5900);
  expect((await read("toShip")).orders).toMatchObject([
    { id: first.orderId, address, lines: [{ productId: print.productId, quantity: 1 }] },
    { id: partly.orderId },
  ]);

  const mark = ({ orderId }: { orderId: string }) => staff.mutate("admin.markShipped", { orderId });
  const { data } = await mark(first);
  expect(data.shippedAt).toMatch(/Z$/);
  expect((await mark(first)).error.message).toContain("shipped already");
  expect(idsOf((await read("toShip")).orders)).toEqual([partly.orderId]);
  for (const order of unshippable) expect((await mark(order)).status).toBe(412);
  expect((await mark({ orderId: randomUUID() })).status).toBe(404);
});
