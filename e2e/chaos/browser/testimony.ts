import {
  type Answer,
  type Failure,
  type Reply,
  readAnswer,
  readError,
} from "@payonce/trpc/attempt";
import type { Inputs } from "@/app/_lib/api";
import type { Failover } from "../faults/failovers";
import type { Exchange } from "../faults/network";
import { inLanes } from "../lanes";

/**
 * `returned` is a forgotten charge that went back in full, and `failed` means that there was none.
 * `accepted` is a debit that the bank has, and which may yet end either way.
 */
export type Verdict = "succeeded" | "accepted" | "failed" | "returned";
/** The fields of any keyed request. */
export type Sent = Partial<
  Inputs["checkout"]["pay"] & Inputs["wallet"]["topUp"] & Inputs["refunds"]["create"]
>;

const ASK_AGAIN_EVERY = 5;
const REASONS_WITH_A_WARNING: unknown[] = ["refunded", "canceled_at_bank"];

/** Given between the copy of the database and the failover to it, so its commit may be lost. */
export interface LosableAnswer {
  failover: Failover;
  verdict?: Verdict;
  paymentId?: string;
  refundId?: string;
}

/** All that was seen of one key from outside the shop. The sets leave losable answers out. */
export interface KeyHistory {
  /** Absent if the tab closed before the card was tokenized. */
  input?: Sent;
  resend?(): Promise<unknown>;
  /** What a page showed, and what any final reply said, even one that was then lost. */
  verdicts: Set<Verdict>;
  /** The status and bytes of each different final reply to the keyed request itself. */
  finalReplies: Set<string>;
  paymentIds: Set<string>;
  refundIds: Set<string>;
  losable: LosableAnswer[];
  /** How many failovers had ended while the keyed request itself was last under way. */
  sentAfter: number;
  /** The server has given a final reply that stands, so a resend must change nothing. */
  isFinished?: true;
  /** A reply said so, or the page showed a failure with no warning that money may move. */
  isToldNotCharged?: true;
}

export type Testimony = ReturnType<typeof createTestimony>;

/** What people were told, to be held against Stripe's ledger afterwards. */
export function createTestimony() {
  const keys = new Map<string, KeyHistory>();
  const losableOrders = new Set<string>();
  /** By payment: whether it was "sent to the bank", and what its return page said. */
  const payments = new Map<string, Set<string>>();

  function noteOfPayment(id: string, news: string): void {
    payments.set(id, (payments.get(id) ?? new Set<string>()).add(news));
  }

  function overhearReturn(text: string): void {
    const { paymentId, status, reason, message } = JSON.parse(text).result.data;
    noteOfPayment(paymentId, reason === "refunded" ? "returned" : status);
    if (saysNotCharged(message)) noteOfPayment(paymentId, "not charged");
  }

  function of(key: string): KeyHistory {
    const history = keys.get(key) ?? {
      verdicts: new Set(),
      finalReplies: new Set(),
      paymentIds: new Set(),
      refundIds: new Set(),
      losable: [],
      sentAfter: 0,
    };
    keys.set(key, history);
    return history;
  }

  function overhear({ path, requestBody, status, text, failover }: Exchange): void {
    if (isHeadStart(path)) return;
    if (path.includes(".afterReturn") && status === 200 && !failover) overhearReturn(text);
    const orderId = failover && text.match(/"orderId":"([^"]+)"/)?.[1];
    if (orderId) losableOrders.add(orderId);
    const key = keyIn(requestBody);
    if (!key || !text.startsWith("{")) return;
    const history = of(key);
    const { result, error } = JSON.parse(text);
    const { paymentId, refundId, redirectUrl } = (result ?? error)?.data ?? {};
    if (redirectUrl) noteOfPayment(paymentId, "sent to the bank");
    if (paymentId && saysNotCharged(text)) history.isToldNotCharged = true;
    const verdict = verdictOf(result ? readAnswer(result.data) : readError(error, Date.now()));
    if (failover) {
      history.losable.push({ failover, verdict, paymentId, refundId });
      if (verdict === "succeeded") history.isFinished = true;
      return;
    }

    if (paymentId) history.paymentIds.add(paymentId);
    if (refundId) history.refundIds.add(refundId);
    if (!verdict) return;
    history.verdicts.add(verdict);
    history.isFinished = true;
    if (!isFollowUp(path)) history.finalReplies.add(`${status} ${text}`);
  }

  function noteSent(path: string, requestBody: string, failoversEnded: number): void {
    const key = keyIn(requestBody);
    if (key && !isFollowUp(path) && !isHeadStart(path)) of(key).sentAfter = failoversEnded;
  }

  /** A page that repeats a reply adds nothing to it. To the runner, a return is a failure. */
  function noteShown(key: string, answer: Answer | null, failure: Failure | null): void {
    const verdict = answer ? verdictOf(readAnswer(answer)) : failure && "failed";
    if (!verdict) return;
    if (!answer && !REASONS_WITH_A_WARNING.includes(failure?.reason))
      of(key).isToldNotCharged = true;
    const alike: Verdict[] = verdict === "failed" ? [verdict, "returned"] : [verdict];
    if (!wasTold(...alike)(of(key))) of(key).verdicts.add(verdict);
  }

  /** Resends some finished requests, after all the crashes. The replies are overheard. */
  async function askAgain(): Promise<void> {
    const finished = [...keys.values()].filter((history) => history.isFinished);
    const chosen = finished.filter((_, index) => index % ASK_AGAIN_EVERY === 0);
    await inLanes(chosen, async ({ resend }) => void (await resend?.().catch(() => {})));
  }

  const countKeys = (isCounted: (history: KeyHistory) => boolean) =>
    [...keys.values()].filter(isCounted).length;

  return {
    ...{ keys, of, overhear, noteSent, noteShown, askAgain, countKeys, losableOrders, payments },
    ordersShownAsPaid: new Set<string>(),
  };
}

const keyIn = (requestBody: string): string | undefined =>
  requestBody.includes("idempotencyKey") ? JSON.parse(requestBody).idempotencyKey : undefined;

const saysNotCharged = (text = "") => /not been charged/.test(text);
const isHeadStart = (path: string) => path.endsWith(".headStart");
const isFollowUp = (path: string) => /\.(resume|abandon)$/.test(path);

function verdictOf(reply: Reply<Answer>): Verdict | undefined {
  if (reply.kind === "succeeded")
    return reply.answer.status === "processing" ? "accepted" : "succeeded";
  const isFailure = reply.kind === "failed" || (reply.kind === "refused" && reply.final);
  if (!isFailure) return undefined;
  return reply.failure.reason === "refunded" ? "returned" : "failed";
}

export const wasTold =
  (...wanted: Verdict[]) =>
  ({ verdicts, losable }: KeyHistory) =>
    wanted.some((verdict) => verdicts.has(verdict) || losable.some((it) => it.verdict === verdict));

export const hasDifferingAnswers = ({ verdicts, finalReplies }: KeyHistory) =>
  [...verdicts].filter((it) => it !== "accepted").length > 1 || finalReplies.size > 1;

export function describeAnswers({ verdicts, finalReplies, losable }: KeyHistory): string {
  const before = losable.map(
    (it) =>
      `${it.verdict ?? "nothing"} of ${it.paymentId ?? it.refundId} at failover ${it.failover.number}`,
  );
  return [...new Set(before), ...verdicts, ...finalReplies].join(", ");
}
