import { randomUUID } from "node:crypto";
import { expect, test, vi } from "vitest";
import { streamCsv } from "@/server/books/csv";
import { ROWS_PER_READ } from "@/server/books/export-pages";
import { exportCsv } from "@/server/books/exports";
import { foldTotals } from "@/server/books/movements";
import { raiseAlarm, strayCharge } from "@/server/payments/alarms";
import { createLogger } from "@/server/runtime/log";
import { signUp } from "../support/accounts";
import { consoleForTest, copyOrder } from "../support/console";
import { atCheckout, cards } from "../support/fixtures";

const HOUR_MS = 3_600_000;

test("a stuck payment and an unknown refund need attention until they end", async () => {
  const { backend, simulator, staff, read, buy, refund } = await consoleForTest();
  const paid = await buy();
  const stuck = await buy({ card: cards.challenge });
  simulator.addFault({ on: "create_refund", effect: "stored_500" });
  const { refundId } = (await refund(paid.paymentId, 500)).data;
  expect((await read("attention")).count).toBe(0);

  await backend.passTime(HOUR_MS);
  expect(await read("attention")).toMatchObject({
    payments: [{ id: stuck.orderId }],
    refunds: [{ id: refundId, orderId: paid.orderId, isUnknown: true, canWriteOff: false }],
  });

  await backend.passTime(23 * HOUR_MS);
  expect((await read("attention")).refunds).toMatchObject([{ canWriteOff: true }]);
  await staff.mutate("refunds.writeOff", { refundId });
  await stuck.abandon();
  expect(await read("attention")).toMatchObject({ payments: [], refunds: [] });
  expect(simulator.refunds()).toEqual([]);
});

test("disputes, alarms, slow refunds and undelivered mail need attention", async () => {
  const { backend, simulator, staff, read, buy, refund } = await consoleForTest();
  const { orderId } = await buy();
  const dispute = simulator.openDispute(simulator.intents()[0]?.id ?? "");
  const slow = await buy({ card: "4000000000007726" });
  await refund(slow.paymentId, 100);
  await backend.reconcile();
  await raiseAlarm(backend.services, strayCharge("pi_stray"));
  await backend.sql`update mails set last_error = 'No such user',
    status = case when order_id = ${orderId} then 'rejected' else 'sent' end`;
  const { data, text } = await staff.query("admin.attention");
  expect(data).toMatchObject({
    count: 3,
    disputes: [{ id: dispute.id, orderId }],
    alarms: [{ kind: "stray_charge", orderId: null }],
    mails: [{ orderId, status: "rejected" }],
  });
  expect(text).not.toContain("token=");

  simulator.closeDispute(dispute.id, "won");
  await backend.passTime(60_000);
  await backend.reconcile();
  await staff.mutate("admin.resolveAlarm", { kind: "stray_charge", subject: "pi_stray" });
  const correction = { idempotencyKey: randomUUID(), orderId, email: "right@example.com" };
  await staff.mutate("admin.resendReceipt", correction);
  expect((await read("attention")).count).toBe(0);

  await backend.passTime(25 * HOUR_MS);
  expect((await read("attention")).refunds).toMatchObject([
    { orderId: slow.orderId, isUnknown: false, canWriteOff: false },
  ]);
});

test("stats count a sale once, whatever paid for it, and count duplicates", async () => {
  const { backend, simulator, read, buy, refund } = await consoleForTest();
  await buy();
  await backend.sql`update daily_totals set day = day - 31`;
  const { pay, paymentId, customer } = await buy();
  await Promise.all([pay(), pay(), pay(), refund(paymentId, 400), buy({ card: cards.declined })]);
  await signUp(customer);
  const topUp = { amount: 5000, confirmationToken: simulator.createToken() };
  await customer.mutate("wallet.topUp", { idempotencyKey: randomUUID(), ...topUp });
  const input = await customer.prepareCheckout(simulator, { productId: "wallpapers" });
  await customer.mutate("checkout.pay", { ...input, credit: 600, confirmationToken: undefined });
  await backend.services.timeline.flushed();

  const { days }: { days: Record<string, number>[] } = await read("stats");
  // Summed, because midnight may fall inside the test.
  const totals = ["orders", "sales", "refunded", "duplicates"].map((figure) =>
    days.reduce((sum, day) => sum + Number(day[figure]), 0),
  );
  expect(days).toHaveLength(30);
  expect(totals).toEqual([2, 2500, 400, 3]);

  await foldTotals(backend.services.db);
  expect((await read("stats")).days).toEqual(days);
  expect(
    await backend.sql`select from daily_totals group by day, currency, kind having count(*) > 1`,
  ).toEqual([]);
});

test("exports keep customers' text as text, and have every row once", async () => {
  const { backend, buy, refund } = await consoleForTest();
  const { paymentId } = await buy({ email: "=cmd|x@example.com" });
  await buy({ email: "+1@example.com" });
  const { orderId } = await buy({ email: "покупатель@例え.jp" });
  await refund(paymentId, 1250);
  await copyOrder(backend, orderId, 2 * ROWS_PER_READ);
  async function download(file: string) {
    const response = await exportCsv(backend.services, file);
    const text = Buffer.from(await response.arrayBuffer()).toString();
    expect(text).toMatch(/^\uFEFF"\w+_id",.*\r\n$/s);
    return text.trimEnd().split("\r\n").slice(1);
  }

  const payments = await download("payments.csv");
  expect(payments[0]).toContain(`"'=cmd|x@example.com","USD","19.00","0.00","12.50","pi_`);
  expect(payments[1]).toContain(`"'+1@example.com"`);
  expect(payments[2]).toContain(`"покупатель@例え.jp"`);
  expect(payments).toHaveLength(2 * ROWS_PER_READ + 3);
  expect(new Set(payments).size).toBe(payments.length);
  expect(await download("refunds.csv")).toEqual([
    expect.stringContaining(`"succeeded","'=cmd|x@example.com","USD","12.50","0.00"`),
  ]);
});

test("the payments export has the terms, and an address in any script as text", async () => {
  const { backend } = await consoleForTest();
  const { pay } = await atCheckout(backend, { productId: "stoneware-mug" });
  const address = {
    ...{ name: 'مشتري "اختبار", 試験', line1: "=1+1", line2: "@Тест", city: "-Δοκιμή" },
    ...{ region: "NY", postalCode: "+00501", country: "US" },
  };
  await pay({ address, discountCode: "welcome10", expectedTotal: 3397 });

  const text = await (await exportCsv(backend.services, "payments.csv")).text();
  const [header, row] = text.split("\r\n");
  expect(header).toContain(`"subtotal","discount_code","discount","shipping_option","shipping"`);
  expect(row).toContain(`"28.00","WELCOME10","2.80","Standard","6.00","2.77","no",`);
  expect(row).toContain(`"مشتري ""اختبار"", 試験","'=1+1","'@Тест","'-Δοκιμή","NY","'+00501","US"`);
});

test("an export reads only as fast as it is taken, and a failure breaks it visibly", async () => {
  const read = vi
    .fn()
    .mockResolvedValueOnce([["1"]])
    .mockRejectedValue(new Error("Gone"));
  async function* pages() {
    for (;;) yield read();
  }
  const log = createLogger("info", { write() {} });
  const reader = (await streamCsv(log, { header: ["id"], pages: pages() })).getReader();

  await reader.read();
  expect(read).toHaveBeenCalledOnce();
  expect(String((await reader.read()).value)).toContain("this export is incomplete");
  await expect(reader.read()).rejects.toThrow("incomplete");
});
