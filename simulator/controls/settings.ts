import type { MethodType } from "../api/method-types";
import type { DebitFate } from "../api/test-accounts";

/** How Stripe and the banks behave where their documents leave room. Like faults, not saved. */
export class Settings {
  areDebitsCancelable = false;
  /** Refuses to cancel any intent whose customer is at the bank. */
  refusesRedirectCancels = false;
  /** A bank takes an approval that Stripe no longer waits for, and gives the money back later. */
  debitsSilently = true;
  /** An approval at the bank charges even an intent that has been canceled. */
  chargesCanceled = false;
  /** Types that the account has not activated. */
  inactiveTypes: MethodType[] = [];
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

  activeAmong(types: MethodType[]): MethodType[] {
    return types.filter((type) => !this.inactiveTypes.includes(type));
  }

  takeCancelRefusal(intentId: string): boolean {
    const left = this.cancelRefusals.get(intentId) ?? 0;
    if (left > 0) this.cancelRefusals.set(intentId, left - 1);
    return left > 0;
  }
}
