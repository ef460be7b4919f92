import type { RateLimits } from "../auth/rate-limit";
import type { Database } from "../db/client";
import type { Outbox } from "../mail/outbox";
import type { Runtime } from "../runtime/runtime";
import type { StripeGateway } from "../stripe/gateway";
import type { Clock } from "./clock";
import type { Payment, Refund } from "./schema";
import type { Timeline } from "./timeline";

/** What Stripe keeps of a refund, beside its id and the card's part. */
export type RefundRecord = Pick<Refund, "creditAmount" | "lines" | "restock" | "staffEmail">;

/** What the shop does about money. Each runs once, inside the transaction that makes the change. */
export interface Consequences {
  /** A debit is processing. Its order stands and keeps what it holds, but is not paid yet. */
  onAccepted(tx: Database, payment: Payment): Promise<void>;
  /**
   * May refuse the success of a forgotten payment, whose goods may be gone by now. With `isAccepted`,
   * staff have said that they can deliver them.
   */
  onSettled(tx: Database, payment: Payment, options: { isAccepted?: boolean }): Promise<void>;
  /** Puts a pending order back, from the `order` of its purchase. Describes it for staff. */
  onForgottenPayment(tx: Database, payment: Payment, order: unknown): Promise<string>;
  /** What a forgotten refund is for, as far as that still fits its order. */
  onForgottenRefund(
    tx: Database,
    payment: Payment,
    refund: RefundRecord,
    earlier: Refund[],
  ): Promise<RefundRecord>;
  /** Throwing undoes a refund that staff asked for. One made at Stripe cannot be refused. */
  onRefundOpened(tx: Database, payment: Payment, refund: Refund): Promise<void>;
  /** Runs a second time for a refund that fails after it had succeeded. */
  onRefundSettled(tx: Database, payment: Payment, refund: Refund): Promise<void>;
  /** `taken` is what the bank holds. Runs at each read, whether or not that has changed. */
  onDisputeChanged(
    tx: Database,
    payment: Payment,
    dispute: { id: string; taken: number },
  ): Promise<void>;
}

export interface PaymentDependencies extends Runtime, Consequences {
  stripe: StripeGateway;
  timeline: Timeline;
  outbox: Outbox;
  limits: RateLimits;
  /** Resolves once the database knows what it may have forgotten. A 503 if Stripe cannot say. */
  sweep(): Promise<Clock>;
}
