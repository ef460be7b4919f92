import type { Settings } from "../../support/environment";
import type { Shop } from "../../support/shop";
import type { Tally } from "../tally";

/** For each server. Longer than any window that a payment has. */
export const CLOCK_SKEWS_MS = [0, 45 * 60_000, -45 * 60_000];

export const skewedClock = (skewMs: number): Settings => ({
  NODE_OPTIONS: `--import=${new URL("skewed-clock.mjs", import.meta.url)}`,
  CLOCK_SKEW_MS: String(skewMs),
});

/** Shows that the clocks were wrong: a server dates a user, and the database dates its customer. */
export async function countSkewedClocks({ sql }: Shop, tally: Tally): Promise<void> {
  const count = tally.declare("Guests made by a server whose clock is", ["fast", "slow"]);
  const guests = await sql<{ isFast: boolean }[]>`
    select u.created_at > c.created_at as "isFast"
    from users u join customers c on c.first_user_id = u.id
    where abs(extract(epoch from u.created_at - c.created_at)) > 31 * 60`;
  for (const { isFast } of guests) count(isFast ? "fast" : "slow");
}
