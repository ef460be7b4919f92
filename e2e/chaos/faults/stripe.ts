import type { Fault, Simulator } from "@/simulator";
import { namesOf, type Random } from "../random";
import type { Tally } from "../tally";

/** Each hits one in every `oneIn` of the calls that it could apply to. */
const FAULTS = {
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
} satisfies Record<string, Fault & { oneIn: number }>;

function lateCharge(lateByMs: number) {
  return { on: "confirm_intent", effect: "stored_500_late_work", lateByMs, oneIn: 40 } as const;
}

/** The hop from the servers to Stripe. */
export function startStripeFaults(simulator: Simulator, random: Random, tally: Tally) {
  const count = tally.declare("Server to Stripe", namesOf(FAULTS));
  for (const kind of namesOf(FAULTS)) {
    const { oneIn, ...fault } = FAULTS[kind];
    const draw = random.fork(kind).deck({ hit: 1, miss: oneIn - 1 });
    simulator.addFault({
      ...fault,
      times: Infinity,
      // The simulator asks this last, so a yes is always an injection.
      when() {
        const isHit = draw() === "hit";
        if (isHit) count(kind);
        return isHit;
      },
    });
  }
  return { stop: simulator.clearFaults };
}
