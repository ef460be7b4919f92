// What the simulator page and the simulator agree on. Nothing in a production build uses it.

export const LAB_PATH = "/api/simulator/lab";
export const SLOW_CALL_MS = 2_000;
export const BURST_SIZE = 50;

export const SWITCH_GROUPS = {
  network: [
    "loseStripeReply",
    "loseBrowserReply",
    "errorAfterCharge",
    "errorWithoutCharge",
    "dropWebhooks",
    "slow",
  ],
  debits: ["debitsFail", "debitsStayProcessing", "debitsAreReturned"],
  cancels: ["refuseCancels", "silentDebit", "lateCharge"],
} as const;

export const SWITCH_NAMES = Object.values(SWITCH_GROUPS).flat();

export type SwitchGroup = keyof typeof SWITCH_GROUPS;
export type SwitchName = (typeof SWITCH_NAMES)[number];

/** One request and its reply, between two of the browser, the shop and Stripe. */
export interface Exchange {
  id: string;
  /** When it began, in epoch milliseconds. */
  at: number;
  leg: "browser-shop" | "browser-stripe" | "shop-stripe" | "stripe-shop";
  /** A procedure, an endpoint of the simulator, or an event's type. */
  name: string;
  key: string | null;
  /** Null until answered. A lost reply has the status that its caller never saw. */
  status: number | null;
  isReplay: boolean;
  lost: "request" | "reply" | null;
}

export interface LabCharge {
  id: string;
  orderId: string | undefined;
  method: string | undefined;
  amount: number;
  currency: string;
}

export interface Money {
  charges: LabCharge[];
  /** Debits that are no charges yet. Clearing the view keeps them. */
  processing: LabCharge[];
  /** What a bank took for a canceled payment and gave back. The shop never hears of these. */
  silentDebits: LabCharge[];
}

/** What has happened since the server started or the view was cleared. Lists are newest first. */
export interface Activity {
  /** `requests` are the keyed ones to the shop, bar head starts, and `replays` those it replayed. */
  counts: { requests: number; replays: number; stripeCalls: number; charges: number };
  /** Sends of one key that ended alike are one row. */
  rows: (Exchange & { times: number })[];
  money: Money;
}

export interface LabState {
  switchedOn: SwitchName[];
  activity: Activity;
}

export interface TestNumber {
  number: string;
  outcome: string;
}

/** The controls of the simulator that `next dev` started. */
export interface Lab {
  cards: TestNumber[];
  bankAccounts: TestNumber[];
  routingNumber: string;
  shopUrl(): string;
  state(): LabState;
  setSwitch(name: SwitchName, isOn: boolean): void;
  clearActivity(): void;
  createToken(cardNumber: string): string;
  /** Every successful charge that the simulator has made for these orders. */
  chargesFor(orderIds: string[]): LabCharge[];
}
