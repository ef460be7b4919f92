import { type Failure, withTimeout } from "@payonce/trpc/attempt";
import type {
  StripeExpressCheckoutElementShippingAddressChangeEvent as AddressEvent,
  StripeExpressCheckoutElementClickEvent as ClickEvent,
  StripeExpressCheckoutElementConfirmEvent as ConfirmEvent,
  StripeExpressCheckoutElementShippingRateChangeEvent as RateEvent,
} from "@stripe/stripe-js";
import { withHeadStart } from "@/app/_hooks/use-card-payment";
import { WORDS } from "@/app/_lib/attempt-notice";
import { api, messageOf } from "@/app/_lib/client";
import { subjectOf } from "@/app/checkout/cart-calls";
import { contentsOf } from "@/app/checkout/repeat-purchase";
import type { Address } from "@/lib/address";
import { chargeLimits } from "@/lib/money";
import {
  type Approval,
  chargeOf,
  inputOf,
  lineItemsOf,
  placeOf,
  rateIdOf,
  ratesOf,
} from "./sheet-order";
import type { DigitalWallet, Offer, SheetProps } from "./types";

interface Page extends SheetProps {
  wallet: DigitalWallet;
  money(amount: number, currency: string): string;
  showProblem(message: string | undefined): void;
}

/** From a click on a wallet's button until its sheet is canceled, or its payment fails. */
interface Visit {
  /** What the sheet shows now. The page's own offer may have moved on. */
  shown: Offer;
  place?: Address;
  /** Counts the quotes asked for, so that only the last is shown. */
  quotes: number;
  approved?: { earlierFailure: Failure | null; paymentFailed: ConfirmEvent["paymentFailed"] };
}

const { noEffect } = WORDS.payment;
const CART_CHANGED = "Your cart has changed. Reload this page to see it.";
const UNDER_WAY = "Another payment for this cart is under way, so this one was not sent.";

/** The handlers of the Express Checkout Element. The simulator's sheet calls the same ones. */
export class Sheet {
  private visit: Visit | undefined;
  private charge = "";

  constructor(private readonly page: () => Page) {}

  /** Stripe allows this one second, so it uses only what the page has already. */
  onClick = ({ resolve, reject }: Pick<ClickEvent, "resolve" | "reject">) => {
    const { offer, attempt, money, showProblem } = this.page();
    showProblem(offer.obstacle);
    if (offer.obstacle || !attempt.canStart) return reject();
    this.visit = { shown: offer, quotes: 0 };
    void this.setCharge(offer);
    resolve({ lineItems: lineItemsOf(offer, money), shippingRates: ratesOf(offer) });
  };

  onShippingAddressChange = async ({ address, resolve, reject }: AddressEvent) => {
    const shown = await this.reprice(placeOf(address));
    if (!shown) return reject();
    resolve({ lineItems: lineItemsOf(shown, this.page().money), shippingRates: ratesOf(shown) });
  };

  onShippingRateChange = async ({ shippingRate, resolve, reject }: RateEvent) => {
    const shown = await this.reprice(this.visit?.place, rateIdOf(shippingRate));
    if (!shown) return reject();
    resolve({ lineItems: lineItemsOf(shown, this.page().money) });
  };

  onConfirm = ({ paymentFailed, ...approval }: Approval & Pick<ConfirmEvent, "paymentFailed">) => {
    const { visit } = this;
    if (visit?.approved) return;
    const { attempt, wallet, onApproved, showProblem } = this.page();
    // A sheet that never gave its address has shown a total without shipping or tax.
    const [problem] = Object.values(visit?.shown.quote.problems ?? {});
    if (!visit || problem || !attempt.canStart) {
      const message = attempt.isBusy ? UNDER_WAY : `${problem ?? "Try again."} ${noEffect}`;
      this.onCancel();
      showProblem(message);
      return paymentFailed({ reason: "fail", message });
    }

    visit.approved = { earlierFailure: attempt.failure, paymentFailed };
    const input = inputOf(visit.shown, approval);
    attempt.start({
      subject: subjectOf({ id: input.cartId, lines: visit.shown.quote.lines }),
      collect: wallet.collect,
      async prepare(signal, idempotencyKey) {
        const started = api.checkout.headStart.mutate({ ...input, idempotencyKey }, { signal });
        return {
          ...input,
          confirmationToken: await withHeadStart(started, wallet.tokenize(signal)),
        };
      },
    });
    onApproved?.(input);
  };

  /** A sheet can time out after its approval, which says nothing about the payment. */
  onCancel = () => {
    if (this.visit?.approved) return;
    this.visit = undefined;
    this.followPage();
  };

  /** Call after each render. The runner has a `failure` only once it is certain. */
  followPage(): void {
    const { offer, attempt } = this.page();
    const { failure } = attempt;
    const approved = this.visit?.approved;
    if (approved && failure && failure !== approved.earlierFailure) {
      this.visit = undefined;
      const isAddress = failure.reason === "address_unusable";
      const reason = isAddress ? "invalid_shipping_address" : "fail";
      approved.paymentFailed({ reason, message: failure.message });
    }
    if (!this.visit) void this.setCharge(offer);
  }

  /** Resolves to what the sheet is to show, with its total set already, or to nothing if it is refused. */
  private async reprice(place: Address | undefined, shippingRateId?: string) {
    const { visit } = this;
    if (!visit || visit.approved) return undefined;
    const turn = ++visit.quotes;
    const priced = await price(visit.shown, place, shippingRateId);
    if (this.visit !== visit || visit.approved || turn !== visit.quotes) return undefined;
    // Stripe's `reject` takes no reason, so the page gives it.
    this.page().showProblem(typeof priced === "string" ? priced : undefined);
    if (typeof priced === "string" || !(await this.setCharge(priced))) return undefined;
    visit.shown = priced;
    visit.place = place;
    return priced;
  }

  /** False if the wallet would not take it. */
  private async setCharge(offer: Offer): Promise<boolean> {
    const charge = chargeOf(offer);
    const text = JSON.stringify(charge);
    if (text === this.charge) return true;
    this.charge = text;
    try {
      await this.page().wallet.setCharge(charge);
      return true;
    } catch {
      this.charge = "";
      return false;
    }
  }
}

/** The offer for another place or rate, or why there is none. */
async function price(offer: Offer, address: Address | undefined, shippingRateId?: string) {
  const discountCode = offer.quote.discountCode ?? undefined;
  try {
    const input = { cartId: offer.cartId, address, shippingRateId, discountCode };
    const quote = await api.checkout.quote.mutate(input, withTimeout());
    // A sheet lists no goods, so it must price those that the page showed.
    if (contentsOf(quote.lines) !== contentsOf(offer.quote.lines)) return CART_CHANGED;
    const [problem] = Object.values(quote.problems);
    if (problem) return problem;
    const isTooSmall = quote.total < chargeLimits(quote.currency).min;
    return isTooSmall ? "That total is too small for a wallet." : { ...offer, quote };
  } catch (error) {
    return messageOf(error);
  }
}
