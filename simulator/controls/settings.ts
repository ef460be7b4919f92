import type { DebitFate } from "../api/test-accounts";

/** How Stripe and the banks behave where their documents leave room. Like faults, not saved. */
export class Settings {
  areDebitsCancelable = false;
  /** Refuses to cancel any intent whose customer is at the bank. */
  refusesRedirectCancels = false;
  /** An approval at the bank charges even an intent that has been canceled. */
  chargesCanceled = false;
  /** In place of each test account's own. */
  debitFate: DebitFate | null = null;
  /** How many more cancels to refuse, by intent. */
  readonly cancelRefusals = new Map<string, number>();
  /** Known once the server listens. */
  ownUrl = "";

  constructor(private readonly bankPath?: string) {}

  bankBase(returnUrl: string | null): string {
    if (!this.bankPath || !returnUrl?.startsWith("http")) return this.ownUrl;
    return new URL(returnUrl).origin + this.bankPath;
  }

  takeCancelRefusal(intentId: string): boolean {
    const left = this.cancelRefusals.get(intentId) ?? 0;
    if (left > 0) this.cancelRefusals.set(intentId, left - 1);
    return left > 0;
  }
}
