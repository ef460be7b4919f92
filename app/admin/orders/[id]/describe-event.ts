import type { OrderDetails } from "../../_lib/types";
import { inWords } from "../../_lib/words";

type Entry = OrderDetails["timeline"][number];

const STRIPE_CALLS: Record<string, string> = {
  create: "prepare the payment",
  confirm: "confirm the payment",
  cancel: "cancel the payment",
  retrieve: "report on the payment",
  retrieve_token: "report on the payment details",
  retrieve_method: "name the way to pay",
  retrieve_dispute: "report on a dispute",
  refund: "make the refund",
  list_refunds: "list the refunds",
  list_disputes: "list the disputes",
};

const STRIPE_OUTCOMES: Record<string, string> = {
  ok: "done",
  replayed: "it repeated its earlier answer",
  busy: "it was busy with the same request",
};

interface Description {
  text: string;
  /** An idempotency key, or Stripe's id for the request or event. */
  reference?: string;
  outcome?: string;
  /** A status check that changed nothing. An unfinished payment or refund gets hundreds. */
  isRoutine?: boolean;
}

function describe(event: Entry["event"]): Description {
  switch (event.kind) {
    case "attempt":
      return { text: "The customer's request to pay arrived", reference: event.key };
    case "refund_attempt":
      return { text: "A request to refund arrived from staff", reference: event.key };
    case "replay":
      return {
        text: "A repeated request got the same answer, with no effect",
        reference: event.key,
      };
    case "takeover":
      return { text: "A retry carried on an interrupted request", reference: event.key };
    case "abandon":
      return { text: "The customer's browser asked to stop", reference: event.key };
    case "stripe_call":
      return {
        text: `Asked Stripe to ${STRIPE_CALLS[event.call] ?? inWords(event.call)}: ${STRIPE_OUTCOMES[event.outcome] ?? inWords(event.outcome)}`,
        reference: event.stripeRequestId,
        isRoutine: /^(retrieve|list)/.test(event.call),
      };
    case "webhook":
    case "listed_event":
      return {
        text: `Stripe ${event.kind === "webhook" ? "reported" : "listed"} ${event.type}${event.isRepeat ? ", which was already handled" : ""}`,
        reference: event.eventId,
      };
    case "head_start":
      return { text: "Stripe had prepared the payment while the customer's details were sent" };
    case "bank_return":
      return { text: "The customer came back from their bank", isRoutine: true };
    case "debit_accepted":
      return { text: "The bank accepted the debit, and began to collect it" };
    case "staff_cancel":
      return { text: "Staff asked to stop the payment" };
    case "staff_accept":
      return { text: "Staff accepted the charge" };
    case "rebuilt":
      return { text: "The database had lost this payment, and rebuilt it from Stripe's record" };
    case "reconciler_check":
      return { text: "The shop checked on the payment by itself", isRoutine: true };
    case "settled":
      return { text: `The payment ${event.outcome}`, outcome: event.outcome };
    case "refund_settled":
      return { text: `The refund ${event.outcome}`, outcome: event.outcome };
  }
}

type Line = Description & { id: string; at: string; times: number };

/** Repeats are counted on the line of the first, so that retries and checks do not bury the rest. */
export function describeTimeline(entries: Entry[]): Line[] {
  const lines: Line[] = [];
  for (const { id, at, event } of entries) {
    const line = describe(event);
    const earlier = findRepeated(lines, line);
    if (earlier) earlier.times++;
    else lines.push({ ...line, id, at, times: 1 });
  }
  return lines;
}

function findRepeated(lines: Line[], { text, reference, isRoutine }: Description) {
  if (!isRoutine)
    return lines.slice(-1).find((it) => it.text === text && it.reference === reference);
  const routineSince = lines.findLastIndex((it) => !it.isRoutine) + 1;
  return lines.slice(routineSince).find((it) => it.text === text);
}
