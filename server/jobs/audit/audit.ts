import type { PaymentMode } from "../../runtime/config";
import type { Services } from "../../services";
import { auditCharges } from "./charges";
import { auditRefunds } from "./refunds";
import { auditSums } from "./sums";

export interface Difference {
  kind: string;
  /** The id to look up: an order, a cart, a product or a Stripe object. */
  subject: string;
  message: string;
}

export type AuditDependencies = Pick<Services, "db" | "stripe" | "installationId"> & {
  /** Orders from before a switch between the simulator and a test key are not at this Stripe. */
  mode: PaymentMode;
  /** Compares with Stripe only what has happened since. By default, all history. */
  since?: Date;
  onProgress(message: string): void;
};

/** Compares the database with Stripe and with itself. It changes nothing, and can run at any time. */
export async function* audit(deps: AuditDependencies): AsyncGenerator<Difference> {
  yield* auditStripe(deps);
  yield* auditSums(deps);
}

export async function* auditStripe(deps: AuditDependencies): AsyncGenerator<Difference> {
  yield* auditCharges(deps);
  yield* auditRefunds(deps);
}
