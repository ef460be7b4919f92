import { newId } from "../ids";
import type { Account } from "../state/account";
import { noSuch } from "./errors";
import { cardNamed, type TestCard } from "./test-cards";

export function testCard(name: string): TestCard {
  const card = cardNamed(name);
  if (!card) throw noSuch("PaymentMethod", name, "payment_method");
  return card;
}

/** As at Stripe, each use of a `pm_card_…` name makes a new PaymentMethod. Returns its id. */
export function createPaymentMethod(account: Account, cardName: string): string {
  const record = { id: newId("pm"), card: testCard(cardName).name };
  account.paymentMethods.put(record);
  return record.id;
}

export function cardBehind(account: Account, paymentMethodId: string): TestCard {
  return testCard(account.paymentMethods.get(paymentMethodId)?.card ?? paymentMethodId);
}
