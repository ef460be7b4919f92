import type { Lab } from "@/lib/lab";
import { type DebitFate, TEST_ACCOUNTS, TEST_ROUTING_NUMBER } from "../api/test-accounts";
import { TEST_CARDS, type TestCard } from "../api/test-cards";

const LATER_OUTCOMES = {
  dispute_opens: "Succeeds, then is disputed",
  refund_succeeds: "Succeeds. A refund is pending at first",
  refund_fails: "Succeeds. A refund later fails",
};

const DEBIT_OUTCOMES: Record<DebitFate, string> = {
  succeeds: "Succeeds",
  fails: "Fails",
  is_returned: "Succeeds, then is returned",
  stays_processing: "Stays processing",
};

function outcomeOf({ challenge, decline, later }: TestCard): string {
  if (challenge) return `3-D Secure, then ${decline ? "declined" : "succeeds"}`;
  if (decline)
    return `Declined: ${decline.decline_code.replaceAll("_", " ").replace("cvc", "CVC")}`;
  return later ? LATER_OUTCOMES[later] : "Succeeds";
}

export const TEST_NUMBERS: Pick<Lab, "cards" | "bankAccounts" | "routingNumber"> = {
  cards: TEST_CARDS.map((card) => ({ number: card.number, outcome: outcomeOf(card) })),
  bankAccounts: TEST_ACCOUNTS.map(({ number, fate }) => ({
    number,
    outcome: DEBIT_OUTCOMES[fate],
  })),
  routingNumber: TEST_ROUTING_NUMBER,
};
