import { expect, test } from "vitest";
import { toDispute } from "@/server/stripe/dispute";
import { consoleForTest } from "../support/console";
import { cards, chargeBehindTheShop, withWallet } from "../support/fixtures";

const HOUR = 3_600_000;

async function setUp(purchase) {
  const shop = await consoleForTest();
  const { backend, simulator } = shop;
  const { orderId, paymentId, pay } = await shop.buy(purchase);
  async function catchUp(ms = HOUR) {
    await backend.passTime(ms);
    await backend.reconcile();
  }
  /** What the order shows as charged back, and whether a refund is refused for the dispute. */
  async function state() {
    await catchUp();
    expect(await backend.audit()).toEqual([]);
    const [order] = await backend.sql`select charged_back::int from orders where id = ${orderId}`;
    const { error } = await shop.refund(paymentId, 100);
    return [order.charged_back, error?.data.reason ?? "refunded"];
  }
  return { ...shop, pay, catchUp, state, intentId: simulator.intents()[0].id };
}

test.each([
  [{ status: "prevented" }, [1900, "disputed"]],
  [{ status: "prevented", isWithdrawn: false }, [0, "refunded"]],
  [{ status: "needs_response", isWithdrawn: false }, [1900, "disputed"]],
])("a dispute that opens as %j leaves %j", async (opening, expected) => {
  const { simulator, intentId, state } = await setUp();
  simulator.openDispute(intentId, opening);
  expect(await state()).toEqual(expected);
});

test("money that moves after the status has changed is followed", async () => {
  const { simulator, intentId, state } = await setUp();
  const { id } = simulator.openDispute(intentId);
  simulator.closeDispute(id, "lost", 400);
  expect(await state()).toEqual([1500, "disputed"]);
  simulator.closeDispute(id, "won", 0);
  expect(await state()).toEqual([1500, "disputed"]);
  simulator.moveDisputedFunds(id, 1500);
  expect(await state()).toEqual([0, "refunded"]);
});

test("a prevented dispute that was stored with only its status is read again", async () => {
  const { backend, simulator, intentId, catchUp, state } = await setUp();
  const { id } = simulator.openDispute(intentId, { status: "prevented", isWithdrawn: false });
  await catchUp();
  simulator.moveDisputedFunds(id, -1900);
  await backend.sql`insert into stripe_events (id) values (${simulator.events().at(-1).id})`;
  await backend.sql`update disputes set withdrawn = null`;
  await catchUp(25 * HOUR);
  expect(await state()).toEqual([1900, "disputed"]);
});

test("a prevented dispute takes back a top-up's credit if it repaid the card", async () => {
  const { backend, simulator, catchUp } = await setUp();
  const { balance } = await withWallet(backend, 2000);
  simulator.openDispute(simulator.intents()[1].id, { status: "prevented" });
  await catchUp();
  expect([await balance(), await backend.audit()]).toEqual([0, []]);
});

test("a charge with no paid order ends when a prevented dispute has repaid it", async () => {
  const shop = await setUp({ card: cards.challenge });
  const { backend, simulator, intentId } = shop;
  await backend.sql`update payments set amount = amount + 100`;
  await backend.sql`update orders set total = total + 100, shipping = 100`;
  simulator.completeChallenge(intentId, "pass");
  await shop.pay();
  const { installationId } = backend.services;
  const stray = await chargeBehindTheShop(simulator, { installation_id: installationId });
  const open = (id) => simulator.openDispute(id, { status: "prevented", isWithdrawn: false });
  const disputes = [intentId, stray.id].map(open);
  const unaccounted = async () =>
    (await backend.audit()).filter((it) => it.kind === "charge_without_paid_order");
  expect(await unaccounted()).toHaveLength(2);

  for (const { id, amount } of disputes) simulator.moveDisputedFunds(id, -amount);
  await shop.catchUp();
  expect((await shop.pay()).error.data.reason).toBe("refunded");
  expect(await unaccounted()).toEqual([]);
});

test.each([
  ["needs_response", [-1750], 1900],
  ["won", [-1750, 1710], 0],
  ["lost", [-1750, 875], 950],
])("a %s dispute that moved %j in another currency withdrew %i", (status, amounts, withdrawn) => {
  const balance_transactions = amounts.map((amount) => ({ amount, currency: "eur" }));
  const dispute = { amount: 1900, currency: "usd", status, balance_transactions };
  expect(toDispute(dispute).withdrawn).toBe(withdrawn);
});
