import { describe, expect, test } from "vitest";
import { isLongRun } from "../support/environment";
import { findPostgres } from "../support/postgres";
import { runChaos } from "./chaos";
import { failuresOf, formatReport } from "./report";

const run = { checkouts: 200, seed: 1, currency: "eur" } as const;
/** Too short to meet every fault, and long enough to miss a safeguard many times over. */
const brief = { ...run, checkouts: 100 };

// The limit is above the run's own, which explains itself better than a timeout does.
describe.skipIf(!findPostgres())("a short chaos run", { timeout: 600_000 }, () => {
  test("injects every kind of fault and breaks no promise", async () => {
    const report = await runChaos(run);

    expect(failuresOf(report), formatReport(report)).toEqual({});
  });

  if (!isLongRun) return;

  test("finds double charges without the one-payment-per-cart index", async () => {
    const failures = failuresOf(await runChaos({ ...brief, without: "cart-index" }));

    expect(failures).toHaveProperty(["Carts charged twice"]);
    expect(failures).toHaveProperty(["Audit failed"]);
  });

  test("finds unresolved payments without the reconciler", async () => {
    const failures = failuresOf(await runChaos({ ...brief, without: "reconciler" }));

    expect(failures).toHaveProperty(["Left unresolved"]);
  });
});
