import { findGaps } from "@/lib/address";
import { amountStep, chargeLimits, formatMoney } from "@/lib/money";
import { type Charge, offeredMethods } from "@/lib/payment-methods";
import { type Customer, signInRequired } from "../auth/customers";
import type { Visitor } from "../auth/visitor";
import { digestOfPayment, matchesDigest } from "../cart/digest";
import { type Choices, type Quote, quoteCart, readPrices } from "../cart/quote";
import { readShop, type Shop } from "../catalog/shop";
import type { Database } from "../db/client";
import { together } from "../db/sql";
import type { Purchase } from "../payments/charge";
import type { Payment } from "../payments/schema";
import { fieldRefusal, preconditionFailed, Refusal } from "../refusal";
import type { Means } from "../stripe/intent";
import { lockWallet } from "../wallet/wallet";
import { recordOrder } from "./forgotten";
import { holdGoods } from "./holds";
import { nameGoods } from "./lines";
import { insertOrder } from "./orders";

const NOT_CHARGED = "You have not been charged.";

export interface Buyer {
  customer: Customer;
  origin: string;
  locale: string;
  visitor: Pick<Visitor, "clientHash">;
}

export interface CheckoutInput extends Choices, Means {
  cartId: string;
  expectedTotal: number;
  expectedCurrency?: string;
  /** The `digest` of the quote that the customer saw. */
  expectedDigest?: string;
  /** How much of the total to pay with store credit. The customer chooses, so it never surprises. */
  credit?: number;
  email: string;
}

const meansOf = ({ confirmationToken, savedMethodId, savesMethod, stripeCustomerId }: Means) => ({
  ...{ confirmationToken, savedMethodId, savesMethod, stripeCustomerId },
});

/**
 * Prices a cart for payment. The amount is the server's: the browser's only guards it. A head start
 * is not paying yet, so it takes no lock and is refused at once.
 */
export async function purchaseOfCart(
  tx: Database,
  buyer: Buyer,
  input: CheckoutInput,
  { isPaying = true } = {},
): Promise<Purchase> {
  const { customer, origin, locale, visitor } = buyer;
  const { credit = 0, email } = input;
  const prices = await readPrices(tx, customer, input, { isPaying });
  const quote = quoteCart(prices, input);
  const { total, currency } = quote;
  const address = quote.needs === "nothing" ? undefined : input.address;
  const { lines, subtotal, discount, shipping, tax, isTaxIncluded, discountCode } = quote;
  const details = {
    ...{ kind: "purchase" as const, email, locale, address, discountCode },
    ...{ subtotal, discount, shipping, tax, isTaxIncluded, shippingName: quote.shippingRate?.name },
  };
  const charge = {
    ...{ ...meansOf(input), amount: total - credit, currency },
    enabledMethods: prices.shop.paymentMethods,
  };
  function check() {
    checkQuote(quote, input, locale);
    if (charge.amount > 0) checkCharge(charge, locale);
  }
  if (!isPaying) check();

  return {
    ...{ ...charge, creditAmount: credit, email, origin },
    description: nameGoods("purchase", lines),
    shipTo: quote.needs === "address" ? address : undefined,
    order: recordOrder(details, lines),
    digest: digestOfPayment(quote.digest, { ...input, address }),
    clientHash: visitor.clientHash(),
    // Checked only now, so that a second tab joins a live payment whatever has changed since.
    async placeOrder(payment) {
      check();
      // The wallet is locked before the code and the products.
      if (credit > 0) await spendCredit(tx, payment, locale);
      await together(
        tx,
        () => checkShopUnchanged(tx, prices.shop),
        () => insertOrder(tx, payment, lines, details),
        () => holdGoods(tx, discountCode, lines),
      );
    },
  };
}

export async function purchaseOfCredit(
  tx: Database,
  { customer: { email }, origin, locale, visitor }: Buyer,
  input: Means & { amount: number; expectedCurrency?: string },
): Promise<Purchase> {
  if (!email) throw signInRequired();
  const { amount, expectedCurrency } = input;
  const { currency, paymentMethods: enabledMethods } = await readShop(tx);
  if (expectedCurrency && expectedCurrency !== currency) {
    refuse("total_changed", `The shop now sells in ${currency.toUpperCase()}.`);
  }
  const charge = { ...meansOf(input), amount, currency, enabledMethods };
  checkCharge(charge, locale);
  const details = { kind: "top_up" as const, email, locale, subtotal: amount };
  return {
    ...{ ...charge, creditAmount: 0, email, origin },
    description: nameGoods("top_up", []),
    order: recordOrder(details, []),
    clientHash: visitor.clientHash(),
    placeOrder: (payment) => insertOrder(tx, payment, [], details),
  };
}

/**
 * The prices were read in several statements. A change of currency among them would pair the old
 * numbers with the new currency, and it cannot have happened if the version is the same after them.
 */
async function checkShopUnchanged(tx: Database, before: Shop): Promise<void> {
  if ((await readShop(tx)).version === before.version) return;
  throw new Refusal("CONFLICT", "The shop's settings have only just changed.", {
    reason: "shop_changed",
    retryAfterSeconds: 1,
  });
}

function checkQuote(quote: Quote, input: CheckoutInput, locale: string): void {
  const { lines, total, currency, problems } = quote;
  if (lines.length === 0) refuse("cart_empty", "Your cart is empty.");
  // Past this the sums are not exact, even if a discount brings the total down.
  if (!Number.isSafeInteger(quote.subtotal)) refuse("total_too_large", "This order is too large.");
  const gone = lines.find((line) => line.isArchived);
  if (gone) refuse("product_gone", `“${gone.name}” is no longer sold. Remove it from your cart.`);

  const fieldErrors = { ...findGaps(quote, input.address), ...problems };
  if (Object.keys(fieldErrors).length > 0) {
    throw fieldRefusal(
      problems.discountCode ? "code_unusable" : "address_unusable",
      fieldErrors,
      NOT_CHARGED,
    );
  }
  if (total !== input.expectedTotal || (input.expectedCurrency ?? currency) !== currency) {
    refuse("total_changed", `The total has changed to ${formatMoney(total, currency, locale)}.`);
  }
  if (input.expectedDigest && !matchesDigest(input.expectedDigest, quote.digest)) {
    refuse("order_changed", "Your cart has changed, or its prices or delivery have.");
  }
}

export function checkCharge(
  charge: Charge & Pick<Purchase, "enabledMethods">,
  locale: string,
): void {
  const { amount, currency } = charge;
  const show = (limit: number) => formatMoney(limit, currency, locale);
  const { min, max } = chargeLimits(currency);
  const step = amountStep(currency);
  if (amount < min) refuse("total_too_small", `A payment must be at least ${show(min)}.`);
  if (amount > max) refuse("total_too_large", `A payment can be at most ${show(max)}.`);
  if (amount % step) refuse("uneven_amount", `A payment must be a multiple of ${show(step)}.`);
  if (offeredMethods(charge.enabledMethods, charge).length === 0) {
    refuse("no_method", `The shop has no way to take this payment of ${show(amount)}.`);
  }
}

async function spendCredit(tx: Database, payment: Payment, locale: string): Promise<void> {
  const wallet = await lockWallet(tx, payment);
  if (wallet.balance < payment.creditAmount) {
    refuse(
      "credit_short",
      `You have only ${formatMoney(wallet.balance, payment.currency, locale)} of store credit.`,
    );
  }
  await wallet.add({ kind: "spend", sourceId: payment.id, amount: -payment.creditAmount });
}

export function refuse(reason: string, message: string): never {
  throw preconditionFailed(reason, `${message} ${NOT_CHARGED}`);
}
