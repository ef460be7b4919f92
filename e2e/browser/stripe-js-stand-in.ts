import type { BrowserContext } from "@playwright/test";
import type {
  ConfirmationToken,
  PaymentIntent,
  Stripe,
  StripeElements,
  StripeElementsOptionsMode,
  StripeError,
  StripePaymentElement,
} from "@stripe/stripe-js";

export const STRIPE_JS = "https://js.stripe.com/**";

/** Answers at Stripe's own addresses, so that the policy is tested as a live shop has it. */
export async function standInForStripe(context: BrowserContext, simulatorUrl: string) {
  await context.route("https://api.stripe.com/**", async (route) => {
    const url = simulatorUrl + new URL(route.request().url()).pathname;
    await route.fulfill({ response: await route.fetch({ url }) });
  });
  const body = `(${installStripeStandIn})(true)`;
  await context.route(STRIPE_JS, (route) =>
    route.fulfill({ contentType: "text/javascript", body }),
  );
  await context.route("https://*/stand-in", (route) => route.fulfill({ contentType: "text/html" }));
}

/**
 * Defines `window.Stripe` with the part of Stripe.js that the checkout uses, whose calls the
 * test hands to the simulator. It is sent as source text, so it can use nothing from outside itself.
 */
export function installStripeStandIn(triesHosts = false): void {
  const field = { name: "number", ariaLabel: "Stand-in card" };
  const number = Object.assign(document.createElement("input"), field);
  let submittedNumber: string | undefined;
  let key = "";
  let usage: string | null | undefined;
  /** The one field takes a card's number, or the name of a type that asks for nothing else. */
  const typeOf = (typed: string) => (/^[a-z]/.test(typed) ? typed : "card");

  async function post<Reply>(path: string, form: Record<string, string>) {
    const headers = { Authorization: `Bearer ${key}` };
    const body = new URLSearchParams(form);
    const response = await fetch(`https://api.stripe.com${path}`, {
      method: "POST",
      headers,
      body,
    });
    return (await response.json()) as Reply & { error?: StripeError };
  }

  /** Loads something from each host that Stripe documents, so that a policy which lacks one fails. */
  function reachStripeHosts(parent: HTMLElement) {
    for (const host of ["js.stripe.com", "hooks.stripe.com", "link.com", "checkout.link.com"]) {
      const frame = { src: `https://${host}/stand-in`, hidden: true };
      parent.append(Object.assign(document.createElement("iframe"), frame));
    }
    new Image().src = "https://statics.link.com/stand-in";
    fetch("https://checkout.link.com/stand-in", { mode: "no-cors" }).catch(() => {});
  }

  function createElement() {
    const events = new EventTarget();
    const element: Partial<Record<keyof StripePaymentElement, unknown>> = {
      mount(parent: HTMLElement) {
        parent.append(number);
        number.oninput = () => {
          const value = { type: typeOf(number.value) };
          events.dispatchEvent(Object.assign(new Event("change"), { value }));
        };
        if (triesHosts) reachStripeHosts(parent);
        setTimeout(() => events.dispatchEvent(new Event("ready")), 50);
      },
      on: events.addEventListener.bind(events),
      off: events.removeEventListener.bind(events),
      destroy: () => number.remove(),
    };
    return element;
  }

  function elements(options: StripeElementsOptionsMode) {
    function create(type: string) {
      // As in a browser with no wallet. express-stand-in.ts adds one.
      if (type === "expressCheckout") return { mount() {}, on() {}, update() {}, destroy() {} };
      number.dataset.options = JSON.stringify(options);
      return createElement();
    }
    const submit: StripeElements["submit"] = async () => {
      submittedNumber = number.value.replaceAll(" ", "");
      usage = options.setupFutureUsage;
      if (submittedNumber) return { selectedPaymentMethod: typeOf(submittedNumber) };
      return { error: { type: "validation_error", message: "Your card number is incomplete." } };
    };
    const update: StripeElements["update"] = async (change) => {
      number.dataset.options = JSON.stringify(Object.assign(options, change));
    };
    return { create, submit, update };
  }

  const createConfirmationToken: Stripe["createConfirmationToken"] = async ({ params }) => {
    if (!submittedNumber) throw new Error("elements.submit() must be called first");
    const card = { number: submittedNumber, exp_month: "12", exp_year: "2049", cvc: "123" };
    const type = typeOf(submittedNumber);
    submittedNumber = undefined;
    const fields = Object.entries(type === "card" ? card : {}).map(([name, it]) => [
      `payment_method_data[card][${name}]`,
      it,
    ]);
    const form = { "payment_method_data[type]": type, ...Object.fromEntries(fields) };
    if (usage) form.setup_future_usage = usage;
    const email = params?.payment_method_data?.billing_details?.email;
    if (email) form["payment_method_data[billing_details][email]"] = email;
    const token = await post<ConfirmationToken>("/v1/confirmation_tokens", form);
    return token.error ? { error: token.error } : { confirmationToken: token };
  };

  async function handleNextAction({
    clientSecret,
  }: {
    clientSecret: string;
  }): ReturnType<Stripe["handleNextAction"]> {
    const form = { client_secret: clientSecret };
    const { status } = await post<PaymentIntent>("/v1/3ds/retrieve", form);
    if (status !== "requires_action") throw new Error(`The intent is ${status}`);
    const dialog = document.body.appendChild(document.createElement("dialog"));
    dialog.innerHTML = `<form method="dialog">
      <button value="pass" id="test-source-authorize-3ds">Pass</button>
      <button value="fail">Fail</button></form>`;
    dialog.showModal();
    await new Promise((resolve) => dialog.addEventListener("close", resolve));
    dialog.remove();
    const intent = await post<PaymentIntent>("/v1/3ds/complete", {
      ...form,
      result: dialog.returnValue,
    });
    if (intent.status === "succeeded") return { paymentIntent: intent };
    return { error: { type: "invalid_request_error", message: "Authentication failed." } };
  }

  function unused(): never {
    throw new Error("The checkout does not call this");
  }

  const stripe: Partial<Record<keyof Stripe, unknown>> = {
    elements,
    createConfirmationToken,
    handleNextAction,
    // React Stripe.js recognizes a Stripe object by these.
    createToken: unused,
    createPaymentMethod: unused,
    confirmCardPayment: unused,
  };
  Object.assign(window, {
    Stripe(publishableKey: string) {
      key = publishableKey;
      return stripe;
    },
  });
}
