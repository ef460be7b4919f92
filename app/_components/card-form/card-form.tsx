import type { ChallengeEnd } from "@payonce/trpc/attempt";
import dynamic from "next/dynamic";
import type { Method } from "@/lib/payment-methods";
import type { CardFormConfig } from "@/server/runtime/config";

/** All that a payment knows of a card form. An `InputError`'s message is shown as it is. */
export interface CardReader {
  /** Checks what was entered, or opens a wallet. Browsers allow the latter only within a click. */
  collect(): Promise<void>;
  /** Resolves to the id of a ConfirmationToken. Radar reads the email, and Stripe sends nothing to it. */
  tokenize(signal: AbortSignal, email?: string): Promise<string>;
  /** Shows the bank's 3-D Secure challenge, and resolves once it has closed. */
  handleChallenge(clientSecret: string, signal: AbortSignal): Promise<ChallengeEnd>;
}

export interface CardFormProps<Kind = CardFormConfig["kind"]> {
  settings: Extract<CardFormConfig, { kind: Kind }>;
  amount: number;
  currency: string;
  /** The same list as the server gives the intent. */
  methods: Method[];
  savesMethod: boolean;
  isLocked: boolean;
  /** Hides the fields. The form stays, since a saved card's challenge needs it too. */
  isHidden: boolean;
  /** Called with Stripe's name for the method that is chosen. Must not change between renders. */
  onMethod(type: string): void;
  /** Called with null when the form goes away. Must not change between renders. */
  onReady(reader: CardReader | null): void;
}

// Each is its own chunk, so a shop downloads only the one that it uses.
const StripeCardForm = dynamic(() => import("./stripe-card-form"));
const TestCardForm = dynamic(() => import("./test-card-form"));

export function CardForm({ settings, ...props }: CardFormProps) {
  return settings.kind === "stripe" ? (
    <StripeCardForm settings={settings} {...props} />
  ) : (
    <TestCardForm settings={settings} {...props} />
  );
}
