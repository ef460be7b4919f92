import type { RateLimits } from "../auth/rate-limit";
import type { Database } from "../db/client";
import type { Outbox } from "../mail/outbox";
import type { Runtime } from "../runtime";
import type { StripeGateway } from "../stripe/gateway";
import type { Payment, Refund } from "./schema";
import type { Timeline } from "./timeline";

/** What the shop does about money. Each runs once, inside the transaction that makes the change. */
export interface Consequences {
  onSettled(tx: Database, payment: Payment): Promise<void>;
  /** Throwing undoes a refund that staff asked for. One made at Stripe cannot be refused. */
  onRefundOpened(tx: Database, payment: Payment, refund: Refund): Promise<void>;
  /** Runs a second time for a refund that fails after it had succeeded. */
  onRefundSettled(tx: Database, payment: Payment, refund: Refund): Promise<void>;
  /** `isTaken` while the bank holds the money. Runs at each read, whether or not that has changed. */
  onDisputeChanged(
    tx: Database,
    payment: Payment,
    dispute: { id: string; amount: number; isTaken: boolean },
  ): Promise<void>;
}

export interface PaymentDependencies extends Runtime, Consequences {
  stripe: StripeGateway;
  timeline: Timeline;
  outbox: Outbox;
  limits: RateLimits;
}
