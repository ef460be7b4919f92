import type { Effect, Fault, LoggedRequest, Simulator } from "@/simulator";
import { namesOf, type Random } from "../random";
import type { Tally } from "../tally";

/** Each hits the first call that it could apply to, and then one in every `oneIn`. */
export type StripeFaults = Record<string, Fault & { oneIn: number }>;

const FAULTS: StripeFaults = {
  "lost request": { on: "*", effect: "drop_request", oneIn: 40 },
  "lost reply": { on: "*", effect: "drop_reply", oneIn: 25 },
  "429": { on: "*", effect: "rate_limit", oneIn: 40 },
  "409": { on: "*", effect: "key_in_use", oneIn: 40 },
  "stored 500 on create": { on: "create_intent", effect: "stored_500_after_work", oneIn: 50 },
  "stored 500 on cancel": { on: "cancel_intent", effect: "stored_500", oneIn: 10 },
  "stored 500, not charged": { on: "confirm_intent", effect: "stored_500", oneIn: 40 },
  "stored 500, charged": { on: "confirm_intent", effect: "stored_500_after_work", oneIn: 30 },
  // The late charge races the server's cancel. These two delays let each side win.
  "stored 500, charge 40 ms late": lateCharge(40),
  "stored 500, charge 1 s late": lateCharge(1_000),
};

function lateCharge(lateByMs: number) {
  return { on: "confirm_intent", effect: "stored_500_late_work", lateByMs, oneIn: 40 } as const;
}

interface Hop {
  simulator: Simulator;
  random: Random;
  tally: Tally;
}

/** The hop from the servers to Stripe. */
export function startStripeFaults(hop: Hop) {
  keepRefundKeys(hop.simulator);
  addStripeFaults(hop, "Server to Stripe", FAULTS);
  return { stop: hop.simulator.clearFaults };
}

export function addStripeFaults(
  { simulator, random, tally }: Hop,
  group: string,
  faults: StripeFaults,
) {
  const count = tally.declare(group, namesOf(faults));
  for (const [kind, { oneIn, ...fault }] of Object.entries(faults)) {
    const draw = random.fork(kind).deck({ hit: 1, miss: oneIn - 1 });
    let calls = 0;
    simulator.addFault({
      ...fault,
      times: Infinity,
      // The simulator asks this last, so a yes is always an injection.
      when() {
        const isHit = calls++ === 0 || draw() === "hit";
        if (isHit) count(kind);
        return isHit;
      },
    });
  }
}

const WITHOUT_WORK: (Effect | null)[] = ["drop_request", "rate_limit", "key_in_use", "stored_500"];

/**
 * A refund is safe to resend only because Stripe keeps its key for 24 hours, and the run makes
 * Stripe forget keys that are seconds old to the servers. So a forgotten key that has refunded, or
 * still may, answers 500 and does nothing. A resend under any other key refunds again.
 */
function keepRefundKeys(simulator: Simulator): void {
  const callsUnder = new Map<string, LoggedRequest[]>();
  simulator.addFault({
    on: "create_refund",
    effect: "stored_500",
    times: Infinity,
    // Asked before any other fault, and only about a call that would run.
    when(call) {
      if (!call.idempotencyKey) return false;
      const earlier = callsUnder.get(call.idempotencyKey) ?? [];
      callsUnder.set(call.idempotencyKey, [...earlier, call]);
      return earlier.some(({ fault }) => !WITHOUT_WORK.includes(fault));
    },
  });
}
