import { SLOW_CALL_MS, type SwitchGroup, type SwitchName } from "@/lib/lab";

export const GROUP_WORDS: Record<SwitchGroup, { title: string; detail: string }> = {
  network: {
    title: "Things that go wrong",
    detail: "Each applies to every payment until you turn it off or restart the server.",
  },
  debits: {
    title: "Direct debits",
    detail:
      "Here a debit settles after a few seconds, not days. ACH needs a shop in US dollars. SEPA, like iDEAL and Bancontact, needs one in euros, which you can choose in the console.",
  },
  cancels: {
    title: "Canceled while the customer is at the bank",
    detail:
      "Stripe does not say what happens then. Pay with Klarna, PayPal, iDEAL or Bancontact, cancel from the checkout in a second tab, and then approve at the bank.",
  },
};

export const SWITCH_WORDS: Record<SwitchName, { label: string; effect: string }> = {
  loseStripeReply: {
    label: "Lose the reply from Stripe",
    effect:
      "Stripe does the work but its first reply never arrives, so the shop resends the same key and gets a replay.",
  },
  loseBrowserReply: {
    label: "Lose the reply to the browser",
    effect:
      "The shop takes the payment but its first reply is cut off, so the checkout retries with the same key.",
  },
  errorAfterCharge: {
    label: "Stripe answers 500",
    effect:
      "Stripe takes the payment and reports an error, so the shop looks the payment up and finds it paid.",
  },
  errorWithoutCharge: {
    label: "500 with no charge",
    effect:
      "The same error with no charge behind it, so the shop cancels the payment before it says that it failed.",
  },
  dropWebhooks: {
    label: "Drop webhooks",
    effect:
      "Stripe's events never arrive, and the order is paid all the same because the shop asks Stripe itself.",
  },
  slow: {
    label: "Slow",
    effect: `Each call to Stripe takes ${SLOW_CALL_MS / 1000} seconds, which is time to reload or close the tab in mid-payment.`,
  },
  debitsFail: {
    label: "Debits fail",
    effect:
      "The bank does not pay, so the shop cancels the order, restocks it and mails the customer how to order again.",
  },
  debitsStayProcessing: {
    label: "Debits stay processing",
    effect:
      "The order is accepted and holds its stock, but nothing is delivered. Turn this off to let the debits settle.",
  },
  debitsAreReturned: {
    label: "Debits are returned",
    effect:
      "The debit succeeds and the bank then takes it back, which reaches the console as a lost dispute.",
  },
  refuseCancels: {
    label: "Stripe refuses the cancel",
    effect:
      "The bank can still charge, so the shop allows no other payment for the cart, and an approval pays the order.",
  },
  silentDebit: {
    label: "Silent debit and return",
    effect:
      "The bank takes the money and gives it back without a word to the shop, which has warned the customer of just that.",
  },
  lateCharge: {
    label: "Late charge",
    effect:
      "The canceled payment is charged after all, which Stripe says cannot happen, so the shop raises an alarm in the console.",
  },
};
