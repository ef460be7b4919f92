import { expect, onTestFinished, test, vi } from "vitest";
import { runDailyAudit } from "@/server/jobs/audit/daily";
import { takeTurn } from "@/server/jobs/pacing";
import { consoleForTest } from "../support/console";
import { chargeBehindTheShop, inParallel } from "../support/fixtures";

const DAY = 24 * 3_600_000;

/** This process's clock, which the simulator shares and the database does not. */
function shiftClock(ms) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}

async function setUp() {
  const shop = await consoleForTest();
  const { sql, services } = shop.backend;
  await sql`update installation set created_at = now() - interval '100 days'`;
  await takeTurn(services.db, "audit", DAY);
  async function runAudit() {
    await runDailyAudit(services);
    return (await shop.read("attention")).alarms;
  }
  return { ...shop, sql, runAudit };
}

test("old history is not read again, even once it is erased, and the command still reads it", async () => {
  const { backend, simulator, sql, buy, refund, runAudit } = await setUp();
  shiftClock(-60 * DAY);
  await refund((await buy()).paymentId, 100);
  await chargeBehindTheShop(simulator, { installation_id: backend.services.installationId });
  vi.useRealTimers();
  await sql`update payments set settled_at = settled_at - interval '60 days'`;
  await sql`update refunds set succeeded_at = succeeded_at - interval '60 days'`;
  simulator.erase(simulator.intents()[0].id);
  await buy();

  const before = simulator.requests().length;
  expect(await runAudit()).toEqual([]);
  const calls = simulator.requests().map((it) => it.endpoint);
  expect(calls.slice(before)).toEqual(["list_intents", "list_refunds"]);
  expect((await backend.audit()).map((it) => it.kind)).toEqual([
    "charge_without_paid_order",
    "paid_order_without_charge",
    "refund_not_at_stripe",
  ]);
});

test("a difference with Stripe is mailed once, and stays listed until it is dealt with", async () => {
  const { simulator, staff, sql, buy, runAudit } = await setUp();
  const { orderId } = await buy();
  simulator.erase(simulator.intents()[0].id);
  const found = await runAudit();
  expect(found).toMatchObject([{ message: expect.stringContaining(`${orderId} is paid`) }]);
  expect(await runAudit()).toEqual(found);
  expect(await sql`select from mails where subject like 'The daily audit%'`).toHaveLength(1);
  await staff.mutate("admin.resolveAlarm", found[0]);
  expect(await runAudit()).toEqual([]);
});

test("an audit that could not finish is made up for, whatever the server's clock says", async () => {
  const { simulator, sql, buy, runAudit } = await setUp();
  await runAudit();
  await buy();
  simulator.erase(simulator.intents()[0].id);
  simulator.addFault({ on: "list_intents", effect: "bad_parameter" });
  expect(await runAudit()).toMatchObject([{ subject: "incomplete audit" }]);
  shiftClock(-200 * DAY);
  expect(await runAudit()).toMatchObject([{ subject: expect.stringContaining("without_charge") }]);
  expect(await sql`select from jobs where done_until > now() - interval '1 hour'`).toHaveLength(1);
});

test("a list goes on when the object that marked its place is erased", async () => {
  const { backend, simulator, runAudit } = await setUp();
  const { installationId } = backend.services;
  const stray = await chargeBehindTheShop(simulator, { installation_id: installationId });
  await inParallel(100, () => chargeBehindTheShop(simulator, {}));
  const firstPage = simulator.hold({ on: "list_intents", at: "after" });
  const found = runAudit();
  await firstPage.reached;
  for (const { id } of simulator.intents().slice(1, 3)) simulator.erase(id);
  firstPage.release();
  expect(await found).toMatchObject([{ message: expect.stringContaining(stray.id) }]);
});
