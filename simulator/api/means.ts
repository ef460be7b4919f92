import { noSuch } from "./errors";
import { METHOD_TYPES, type MethodType } from "./method-types";
import { accountNumbered, TEST_ACCOUNTS, type TestAccount } from "./test-accounts";
import { cardNumbered, TEST_CARDS, type TestCard } from "./test-cards";

/** What stands behind a token or a PaymentMethod, and decides how its payments end. */
export type Means = { type: MethodType; name: string; number?: string } & Partial<
  Pick<TestCard, "challenge" | "decline" | "later"> & Pick<TestAccount, "fate">
>;

const NUMBERED: Means[] = [
  ...TEST_CARDS.map((card): Means => ({ ...card, type: "card" })),
  ...TEST_ACCOUNTS,
];

const BY_NAME = new Map([
  // A type's own name stands for its first test number, which succeeds.
  ...METHOD_TYPES.map((type): [string, Means] => [
    type,
    NUMBERED.find((means) => means.type === type) ?? { type, name: type },
  ]),
  ...NUMBERED.map((means): [string, Means] => [means.name, means]),
]);

export function meansNamed(name: string): Means {
  const means = BY_NAME.get(name);
  if (!means) throw noSuch("PaymentMethod", name, "payment_method");
  return means;
}

/** By a type, a `pm_card_…` name, or the number of a test card or account. */
export function findMeans(text: string): Means {
  return meansNamed((cardNumbered(text) ?? accountNumbered(text))?.name ?? text);
}

/** The API knows only Stripe's own names. */
export function testPaymentMethod(name: string): Means {
  if (!name.startsWith("pm_")) throw noSuch("PaymentMethod", name, "payment_method");
  return meansNamed(name);
}
