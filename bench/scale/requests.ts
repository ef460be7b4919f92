import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { projectRoot } from "@/e2e/support/environment";
import type { Shop } from "@/e2e/support/shop";
import { appRouter } from "@/server/trpc/router";
import { interleave, ratio, warmUp } from "../measure";
import type { Figure } from "../scenario";
import { customerProbes } from "./customer-probes";
import { exportProbes } from "./exports";
import { manageProbes } from "./manage-probes";
import { count, type OldShop, withServer } from "./old-shop";
import { pageProbes } from "./page-probes";
import { adminProbes, booksProbes, parcelProbes, refundProbes, searchProbes } from "./staff-probes";
import { type Probes, type Stage, setStage } from "./stage";

const WARM_UP_ROUNDS = 3;
const ROUNDS = 9;
const MAX_RATIO = 1.5;

const GROUPS = [
  ...[exportProbes, booksProbes, customerProbes, searchProbes, adminProbes],
  ...[parcelProbes, refundProbes, manageProbes, pageProbes],
];

/** Every procedure and page in the large shop, against the same in the small one. Worst first. */
export function compareRequests(small: OldShop, large: OldShop): Promise<Figure[]> {
  return withServer(small.shop, {}, (smallShop) =>
    withServer(large.shop, {}, async (largeShop) => {
      const figures = await compare(smallShop, largeShop);
      const sizes = `${count(large.orders)} / ${count(small.orders)} orders`;
      return figures
        .toSorted((a, b) => b.value - a.value)
        .map((figure) => ({ ...figure, name: `${figure.name}: ${sizes}` }));
    }),
  );
}

async function compare(smallShop: Shop, largeShop: Shop): Promise<Figure[]> {
  const [smallStage, largeStage] = await Promise.all([setStage(smallShop), setStage(largeShop)]);
  const [small, large] = [probesOf(smallStage), probesOf(largeStage)];
  await assertNoneLeftOut(Object.keys(large));

  const figures: Figure[] = [];
  for (const [name, inLarge] of Object.entries(large)) {
    const pair = { large: inLarge, small: small[name] ?? assert.fail(name) };
    await warmUp(WARM_UP_ROUNDS, pair);
    const ms = await interleave(ROUNDS, pair);
    figures.push(ratio(name, ms.large, ms.small, MAX_RATIO));
  }
  await assertStatsAreRight(largeStage);
  return figures;
}

const probesOf = (stage: Stage): Probes => Object.assign({}, ...GROUPS.map((it) => it(stage)));

async function assertNoneLeftOut(names: string[]): Promise<void> {
  const files = await readdir(join(projectRoot, "app"), { recursive: true });
  const pages = files.flatMap((file) => `/${file}`.match(/^(.*)\/page\.tsx$/)?.[1] ?? []);
  const all = [...Object.keys(appRouter._def.procedures), ...pages.map((it) => it || "/")];
  const timedOnes = new Set(names.map((name) => name.split(",")[0]));
  const leftOut = all.filter((it) => !timedOnes.has(it));
  assert.deepEqual(leftOut, [], `Add a probe in bench/scale for ${leftOut.join(" and ")}`);
}

/** The dashboard reads totals, which must be what the orders add up to. */
async function assertStatsAreRight({ shop, staff }: Stage): Promise<void> {
  const { orders, sales, refunded, chargedBack } = (await staff.query("admin.stats", {})).data
    .totals;
  const [sums] = await shop.sql`
    select count(*) filter (where kind = 'purchase')::float8 as orders,
      sum(total) filter (where kind = 'purchase')::float8 as sales,
      sum(refunded)::float8 as refunded, sum(charged_back)::float8 as "chargedBack"
    from orders where status = 'paid'`;
  assert.deepEqual({ orders, sales, refunded, chargedBack }, sums);
}
