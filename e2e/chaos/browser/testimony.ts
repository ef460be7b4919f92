import type { Inputs } from "@/app/_lib/api";
import { readAnswer, readError } from "@/lib/attempt/reply";
import type { Exchange } from "../faults/network";
import { inLanes } from "../lanes";

export type Verdict = "succeeded" | "failed";
/** The fields of any keyed request. */
export type Sent = Partial<
  Inputs["checkout"]["pay"] & Inputs["wallet"]["topUp"] & Inputs["refunds"]["create"]
>;

const ASK_AGAIN_EVERY = 5;

/** All that was seen of one key from outside the shop. */
export interface KeyHistory {
  /** Absent if the tab closed before the card was tokenized. */
  input?: Sent;
  resend?(): Promise<unknown>;
  /** The server has given a final reply, so a resend must change nothing. */
  isFinished?: true;
  /** What a page showed, and what any final reply said, even one that was then lost. */
  verdicts: Set<Verdict>;
  /** The status and bytes of each different final reply to the keyed request itself. */
  finalReplies: Set<string>;
  paymentIds: Set<string>;
  refundIds: Set<string>;
}

export type Testimony = ReturnType<typeof createTestimony>;

/** What people were told, to be held against Stripe's ledger afterwards. */
export function createTestimony() {
  const keys = new Map<string, KeyHistory>();

  function of(key: string): KeyHistory {
    const history = keys.get(key) ?? {
      verdicts: new Set(),
      finalReplies: new Set(),
      paymentIds: new Set(),
      refundIds: new Set(),
    };
    keys.set(key, history);
    return history;
  }

  function overhear({ path, requestBody, status, text }: Exchange): void {
    if (!requestBody.includes("idempotencyKey") || !text.startsWith("{")) return;
    const history = of(JSON.parse(requestBody).idempotencyKey);
    const { result, error } = JSON.parse(text);
    const { paymentId, refundId } = (result ?? error)?.data ?? {};
    if (paymentId) history.paymentIds.add(paymentId);
    if (refundId) history.refundIds.add(refundId);

    const reply = result ? readAnswer(result.data) : readError(error, Date.now());
    const isFailure = reply.kind === "failed" || (reply.kind === "refused" && reply.final);
    if (!isFailure && reply.kind !== "succeeded") return;
    history.verdicts.add(isFailure ? "failed" : "succeeded");
    history.isFinished = true;
    if (!/\.(resume|abandon)$/.test(path)) history.finalReplies.add(`${status} ${text}`);
  }

  /** Resends some finished requests, after all the crashes. The replies are overheard. */
  async function askAgain(): Promise<void> {
    const finished = [...keys.values()].filter((history) => history.isFinished);
    const chosen = finished.filter((_, index) => index % ASK_AGAIN_EVERY === 0);
    await inLanes(chosen, async ({ resend }) => void (await resend?.().catch(() => {})));
  }

  const countKeys = (isCounted: (history: KeyHistory) => boolean) =>
    [...keys.values()].filter(isCounted).length;

  return { keys, of, overhear, askAgain, countKeys, ordersShownAsPaid: new Set<string>() };
}

export const hasDifferingAnswers = ({ verdicts, finalReplies }: KeyHistory) =>
  verdicts.size > 1 || finalReplies.size > 1;

export const describeAnswers = ({ verdicts, finalReplies }: KeyHistory) =>
  [...verdicts, ...finalReplies].join(", ");
