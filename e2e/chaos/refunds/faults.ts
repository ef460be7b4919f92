import type { StripeFaults } from "../faults/stripe";

const on = "create_refund";

/** On top of the faults that hit every call, which a short run's few refunds could miss. */
export const REFUND_FAULTS: StripeFaults = {
  "lost request": { on, effect: "drop_request", oneIn: 20 },
  "lost reply": { on, effect: "drop_reply", oneIn: 10 },
  "429": { on, effect: "rate_limit", oneIn: 20 },
  "409": { on, effect: "key_in_use", oneIn: 20 },
  "stored 500, not refunded": { on, effect: "stored_500", oneIn: 20 },
  "stored 500, refunded": { on, effect: "stored_500_after_work", oneIn: 12 },
  // One lands before the server's look-up, and the other after it.
  "stored 500, refund 40 ms late": { on, effect: "stored_500_late_work", lateByMs: 40, oneIn: 20 },
  "stored 500, refund 1 s late": { on, effect: "stored_500_late_work", lateByMs: 1_000, oneIn: 12 },
  "list: lost request": { on: "list_refunds", effect: "drop_request", oneIn: 30 },
  "list: lost reply": { on: "list_refunds", effect: "drop_reply", oneIn: 30 },
  "list: 429": { on: "list_refunds", effect: "rate_limit", oneIn: 30 },
  "list: 500": { on: "list_refunds", effect: "stored_500", oneIn: 30 },
};
