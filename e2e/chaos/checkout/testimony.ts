import type { Inputs } from "@/app/_lib/api";
import { readAnswer, readError } from "@/lib/attempt/reply";
import type { Exchange } from "../faults/network";

export type Verdict = "paid" | "failed";
export type PayInput = Omit<Inputs["checkout"]["pay"], "idempotencyKey">;

/** All that was seen of one key from outside the shop. */
export interface KeyHistory {
  /** Absent if the tab closed before the card was tokenized. */
  input?: PayInput;
  /** What a page showed, and what any final reply said, even one that was then lost. */
  verdicts: Set<Verdict>;
  /** The status and bytes of each different final reply to `checkout.pay`. */
  finalReplies: Set<string>;
  paymentIds: Set<string>;
}

export type Testimony = ReturnType<typeof createTestimony>;

/** What customers were told, to be held against Stripe's ledger afterwards. */
export function createTestimony() {
  const keys = new Map<string, KeyHistory>();

  function of(key: string): KeyHistory {
    const history = keys.get(key) ?? {
      verdicts: new Set(),
      finalReplies: new Set(),
      paymentIds: new Set(),
    };
    keys.set(key, history);
    return history;
  }

  function overhear({ path, requestBody, status, text }: Exchange): void {
    if (!requestBody.includes("idempotencyKey") || !text.startsWith("{")) return;
    const history = of(JSON.parse(requestBody).idempotencyKey);
    const { result, error } = JSON.parse(text);
    const paymentId = (result ?? error)?.data?.paymentId;
    if (paymentId) history.paymentIds.add(paymentId);

    const reply = result ? readAnswer(result.data) : readError(error, Date.now());
    const isFailure = reply.kind === "failed" || (reply.kind === "refused" && reply.final);
    if (!isFailure && reply.kind !== "succeeded") return;
    history.verdicts.add(isFailure ? "failed" : "paid");
    if (path.endsWith("checkout.pay")) history.finalReplies.add(`${status} ${text}`);
  }

  return { keys, of, overhear, ordersShownAsPaid: new Set<string>() };
}
