import type { BrowserContext, Page } from "@playwright/test";
import type {
  ChangeResolveDetails,
  ShippingAddress,
  ShippingRate,
  Stripe,
  StripeElementsOptionsMode,
  StripeExpressCheckoutElementOptions,
} from "@stripe/stripe-js";
import { installStripeStandIn, STRIPE_JS, standInForStripe } from "./stripe-js-stand-in";

/** What a wallet's sheet would show, and what the page has told Stripe.js. */
interface SheetState extends ChangeResolveDetails {
  group: StripeElementsOptionsMode & { amount?: number };
  element?: StripeExpressCheckoutElementOptions;
  isOpen: boolean;
  /** Elements' amount at the moment when the page last resolved an event. */
  total?: number;
  failures: unknown[];
}

/** The customer's side of the sheet. A pick resolves to false if the page rejects it. */
interface SheetControls {
  state: SheetState;
  pickAddress(address: ShippingAddress): Promise<boolean>;
  pickRate(name: string): Promise<boolean>;
  confirm(card: string, times: number): void;
  cancel(): void;
}

declare const wallet: SheetControls;

/** The Stripe.js stand-in, in a browser that has a wallet. */
export async function standInForWallet(context: BrowserContext, simulatorUrl: string) {
  await standInForStripe(context, simulatorUrl);
  const body = `(${installStripeStandIn})(); (${addWallet})()`;
  await context.route(STRIPE_JS, (route) =>
    route.fulfill({ contentType: "text/javascript", body }),
  );
}

export const sheetOf = (page: Page) => ({
  state: () => page.evaluate(() => wallet.state),
  pickAddress: (address: ShippingAddress) => page.evaluate((it) => wallet.pickAddress(it), address),
  pickRate: (name: string) => page.evaluate((it) => wallet.pickRate(it), name),
  confirm: (card: string, times = 1) =>
    page.evaluate((it) => wallet.confirm(it.card, it.times), { card, times }),
  cancel: () => page.evaluate(() => wallet.cancel()),
});

/** Adds the Express Checkout Element to `window.Stripe`. It is sent as source text. */
function addWallet(): void {
  const handlers = new Map<string, (event: object) => void>();
  const state = { isOpen: false, failures: [] as unknown[] } as SheetState;
  const picked: { card?: string; address?: ShippingAddress; rate?: ShippingRate } = {};
  let walletGroup: unknown;
  let isSubmitted = false;

  const ask = (type: string, event: object) =>
    new Promise<boolean>((done) => {
      function resolve(details: ChangeResolveDetails = {}) {
        Object.assign(state, details, { total: state.group.amount });
        picked.rate = details.shippingRates?.[0] ?? picked.rate;
        done(true);
      }
      handlers.get(type)?.({ ...event, resolve, reject: () => done(false) });
    });

  function createButton() {
    const button = Object.assign(document.createElement("button"), {
      textContent: "Stand-in wallet",
    });
    button.onclick = async () => {
      // Stripe allows a second. Anything that waits for the network loses to this timer.
      const late = new Promise<boolean>((done) => setTimeout(done, 0, false));
      state.isOpen = await Promise.race([ask("click", {}), late]);
    };
    return {
      mount(parent: HTMLElement) {
        parent.append(button);
        const ready = { availablePaymentMethods: { applePay: true } };
        setTimeout(() => handlers.get("ready")?.(ready), 50);
      },
      on: (type: string, handler: () => void) => handlers.set(type, handler),
      update: (change: object) => Object.assign(state.element ?? {}, change),
      destroy: () => button.remove(),
    };
  }

  function withWallet(stripe: Stripe, key: string) {
    function elements(options: StripeElementsOptionsMode) {
      const plain = stripe.elements(options);
      const group = {
        ...plain,
        create(type: "payment" | "expressCheckout", element: object) {
          if (type === "payment") return plain.create(type, element);
          walletGroup = Object.assign(group, {
            async update(change: object) {
              // Not at once, so that a page which resolves without waiting shows the old total.
              await new Promise((done) => setTimeout(done));
              Object.assign(state.group, change);
            },
            async submit() {
              isSubmitted = true;
              return {};
            },
          });
          Object.assign(state, { group: { ...options }, element });
          return createButton();
        },
      };
      return group;
    }

    async function createConfirmationToken(call: Parameters<Stripe["createConfirmationToken"]>[0]) {
      if (call.elements !== walletGroup) return stripe.createConfirmationToken(call);
      if (!isSubmitted) throw new Error("elements.submit() must be called first");
      isSubmitted = false;
      const body = new URLSearchParams({ "payment_method_data[type]": "card" });
      const card = { number: picked.card ?? "", exp_month: "12", exp_year: "2049", cvc: "123" };
      for (const [name, value] of Object.entries(card)) {
        body.set(`payment_method_data[card][${name}]`, value);
      }
      const request = { method: "POST", headers: { Authorization: `Bearer ${key}` }, body };
      const reply = await fetch("https://api.stripe.com/v1/confirmation_tokens", request);
      return { confirmationToken: await reply.json() };
    }
    return { ...stripe, elements, createConfirmationToken };
  }

  const controls: SheetControls = {
    state,
    pickAddress(address) {
      picked.address = address;
      const { city, state, country, postal_code } = address.address;
      const partial = { city, state, country, postal_code: postal_code.slice(0, 3) };
      return ask("shippingaddresschange", { name: "", address: partial });
    },
    pickRate(name) {
      picked.rate = state.shippingRates?.find((it) => it.displayName === name);
      return ask("shippingratechange", { shippingRate: picked.rate });
    },
    confirm(card, times) {
      picked.card = card.replaceAll(" ", "");
      state.isOpen = false;
      for (let count = 0; count < times; count++) {
        handlers.get("confirm")?.({
          billingDetails: { email: "wallet@example.com" },
          ...{ shippingAddress: picked.address, shippingRate: picked.rate },
          paymentFailed: (failure: unknown) => state.failures.push(failure),
        });
      }
    },
    cancel() {
      state.isOpen = false;
      handlers.get("cancel")?.({});
    },
  };
  const plainStripe = window.Stripe;
  Object.assign(window, {
    wallet: controls,
    Stripe: (key: string) => withWallet(plainStripe?.(key) as Stripe, key),
  });
}
