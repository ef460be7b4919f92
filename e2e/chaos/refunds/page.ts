import type { Answer } from "@payonce/trpc/attempt";
import type { Inputs } from "@/app/_lib/api";
import type { Browser } from "../browser/browsers";
import type { Page } from "../browser/tab";

export type RefundInput = Omit<Inputs["refunds"]["create"], "idempotencyKey">;

/** A refund can be pending for a day, so staff leave it to the server after this many answers. */
const PENDING_ANSWERS_AWAITED = 2;

export function refundPage(input: RefundInput) {
  return ({ api, leave }: Browser): Page<RefundInput> => {
    const subject = input.paymentId;
    let pendingAnswers = 0;

    function read(answer: Answer): Answer {
      if (answer.status === "pending" && ++pendingAnswers === PENDING_ANSWERS_AWAITED) leave();
      return answer;
    }
    const abandon = (idempotencyKey: string, signal: AbortSignal) =>
      api.refunds.abandon.mutate({ idempotencyKey, paymentId: subject }, { signal }).then(read);

    return {
      transport: {
        lookUp: async () => ({ subject, liveKey: null }),
        send: (request, signal) => api.refunds.create.mutate(request, { signal }).then(read),
        resume: abandon,
        abandon,
      },
      // Staff try again after a failure, but not after the shop has said why it will not refund.
      offer: (failure) =>
        !failure || failure.kind === "canceled" || failure.reason === "refund_failed"
          ? { subject, fillIn: () => input }
          : undefined,
    };
  };
}
