import { setTimeout as sleep } from "node:timers/promises";
import { namesOf } from "../random";
import type { Surroundings } from "../workload";

const SHARES = { "in time": 14, skipped: 2, "not waited for": 1, late: 2, "with no Pay": 1 };
/** The page waits for a head start only briefly, and then sends Pay regardless. */
const MAX_WAIT_MS = 1_000;
const MAX_LATENESS_MS = 1_000;

/** What becomes of a click's head start. The network loses some more. Resolves when Pay may go. */
export function createHeadStarts({ tally, random }: Surroundings) {
  const count = tally.declare("Head starts", namesOf(SHARES));
  const dice = random.fork("head starts");
  const draw = dice.deck(SHARES);

  return async function giveHeadStart(send: () => Promise<unknown>): Promise<void> {
    const fate = draw();
    count(fate);
    if (fate === "skipped") return;
    const delay = fate === "late" ? sleep(dice.between(0, MAX_LATENESS_MS)) : Promise.resolve();
    const ended = delay.then(send).catch(() => {});
    if (fate === "late" || fate === "not waited for") return;
    await Promise.race([ended, sleep(MAX_WAIT_MS)]);
    if (fate === "with no Pay") throw new Error("The payment details could not be tokenized");
  };
}
