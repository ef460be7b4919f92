import { expect, test } from "vitest";
import { WEBHOOK_PATH } from "../support/backend";
import { consoleForTest } from "../support/console";
import { addUpExports, exportsOf } from "../support/exports";
import { cards, withWallet } from "../support/fixtures";
import { MUG, orderGoods } from "../support/goods";

const DAY_MS = 86_400_000;
const NOTHING = { sales: 0, topUps: 0, refunded: 0, chargedBack: 0, netCredit: 0 };

test("the dashboard and every export count money on the day that it moved, in any period", async () => {
  const { backend, simulator, read, refund } = await consoleForTest();
  const { sql } = backend;
  simulator.setWebhooks({ url: backend.url + WEBHOOK_PATH });
  async function nextDay() {
    await simulator.webhooksSettled();
    await backend.passTime(DAY_MS);
    await sql`alter table movements disable trigger movements_append_only;
      update movements set created_at = created_at - interval '24 hours';
      alter table movements enable trigger movements_append_only;
      update daily_totals set day = day - 1`;
  }

  const { customer } = await withWallet(backend, 2000, { productId: MUG });
  const split = await orderGoods(backend, { [MUG]: 3 }, { customer, credit: 500 });
  const disputed = await orderGoods(backend, { "field-guide": 1 });
  const late = await orderGoods(backend, { [MUG]: 4 }, { card: cards.challenge });
  await nextDay();
  simulator.completeChallenge(late.intentId, "pass");
  await refund(split.paymentId, 8400);
  const dispute = simulator.openDispute(disputed.intentId);
  await nextDay();
  simulator.settleRefund(split.refundsAtStripe()[0].id, "failed");
  simulator.closeDispute(dispute.id, "won");
  await simulator.webhooksSettled();

  const expected = [
    { ...NOTHING, sales: 10_300, topUps: 2000, netCredit: 1500, netCard: 11_800, netSales: 10_300 },
    {
      ...{ ...NOTHING, sales: 11_200, refunded: 8400, chargedBack: 1900 },
      ...{ netCredit: 500, netCard: 1400, netSales: 900 },
    },
    { ...NOTHING, refunded: -7900, chargedBack: -1900, netCard: 9800, netSales: 9800 },
  ];
  const days = [2, 1, 0].map((ago) =>
    new Date(Date.now() - ago * DAY_MS).toISOString().slice(0, 10),
  );
  const periods = days.flatMap((from, first) => [
    ...days.slice(first).map((to) => ({ from, to })),
    ...[{ from }, { to: from }],
  ]);
  for (const period of periods) {
    const { from = days[0], to = days[2] } = period;
    const within = expected.slice(days.indexOf(from), days.indexOf(to) + 1);
    const figures = Object.fromEntries(
      Object.keys(expected[0]).map((name) => [name, within.reduce((sum, it) => sum + it[name], 0)]),
    );
    const label = JSON.stringify(period);
    expect((await read("stats", period)).totals, label).toMatchObject(figures);
    expect(await addUpExports(backend.services, period), label).toEqual(exportsOf(figures));
  }
  expect(await backend.audit()).toEqual([]);
});
