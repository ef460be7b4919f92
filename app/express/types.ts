import type { Failure, Intention } from "@payonce/trpc/attempt";
import type { Inputs, Quote } from "@/app/_lib/api";
import type { Charge } from "@/lib/payment-methods";
import type { CardFormConfig } from "@/server/runtime/config";

export type PayInput = Omit<Inputs["checkout"]["pay"], "idempotencyKey">;

/** What the page shows, from which a wallet's sheet starts. */
export interface Offer {
  cartId: string;
  quote: Quote;
  /** The store credit that the customer has chosen to use. */
  credit: number;
  /** Why a sheet must not open yet, in words for the customer. */
  obstacle?: string;
}

export interface SheetProps {
  offer: Offer;
  /** The page's one runner, so that a wallet and Pay cannot both start. */
  attempt: {
    canStart: boolean;
    isBusy: boolean;
    failure: Failure | null;
    start(intention: Intention<PayInput>): void;
  };
  /** Gets what the customer approved, as its payment starts. */
  onApproved?(input: PayInput): void;
}

export interface ExpressProps<Kind = CardFormConfig["kind"]> extends SheetProps {
  settings: Extract<CardFormConfig, { kind: Kind }>;
}

/** Stripe's Elements group, or the simulator's stand-in for it. */
export interface DigitalWallet {
  /** Sets the total that the sheet shows. */
  setCharge(charge: Charge): Promise<void>;
  collect(): Promise<void>;
  /** Resolves to the id of a ConfirmationToken. */
  tokenize(signal: AbortSignal): Promise<string>;
}
