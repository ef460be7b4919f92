import type Stripe from "stripe";
import { SLOW_CALL_MS, SWITCH_NAMES, type SwitchName } from "@/lib/lab";
import type { Simulator } from "../index";
import { createFirstTimes } from "./first-times";

/** One payment cannot end in both ways, so turning one on turns the other off. */
const OPPOSITES: SwitchName[][] = [
  ["errorAfterCharge", "errorWithoutCharge"],
  ["debitsFail", "debitsAreReturned"],
  ["silentDebit", "lateCharge"],
];

/** The first that is on decides, so a debit that is let go takes the fate of the next. */
const DEBIT_FATES = [
  ["debitsStayProcessing", "stays_processing"],
  ["debitsFail", "fails"],
  ["debitsAreReturned", "is_returned"],
] as const;

interface Wiring {
  webhookUrl(): string;
  onWebhookDropped(event: Stripe.Event): void;
}

/** Arms each fault once and for good. It strikes only while its switch is on. */
export function wireSwitches(simulator: Simulator, { webhookUrl, onWebhookDropped }: Wiring) {
  const switchedOn = new Set<SwitchName>();
  const isOn = (name: SwitchName) => switchedOn.has(name);
  const isFirstLoss = createFirstTimes();

  // The first fault that matches applies. With a 500 on as well, the reply lost is the create's.
  for (const [name, effect] of [
    ["errorAfterCharge", "stored_500_after_work"],
    ["errorWithoutCharge", "stored_500"],
  ] as const) {
    simulator.addFault({ on: "confirm_intent", effect, times: Infinity, when: () => isOn(name) });
  }
  simulator.addFault({
    on: "*",
    effect: "drop_reply",
    times: Infinity,
    when: ({ endpoint, idempotencyKey: key }) =>
      isOn("loseStripeReply") && endpoint !== "cancel_intent" && key !== null && isFirstLoss(key),
  });

  simulator.setWebhooks({
    url: webhookUrl,
    fate(event) {
      if (!isOn("dropWebhooks")) return "deliver";
      onWebhookDropped(event);
      return "lose";
    },
  });

  function applySettings(): void {
    simulator.setLatency(isOn("slow") ? SLOW_CALL_MS : 0);
    simulator.setDebitFate(DEBIT_FATES.find(([name]) => isOn(name))?.[1] ?? null);
    simulator.setRedirectsCancelable(!isOn("refuseCancels"));
    simulator.setSilentDebits(isOn("silentDebit"));
    simulator.setLateCharges(isOn("lateCharge"));
  }
  applySettings();

  return {
    isOn,
    list: () => SWITCH_NAMES.filter(isOn),
    set(name: SwitchName, isWanted: boolean): void {
      const opposite = OPPOSITES.find((pair) => pair.includes(name))?.find((it) => it !== name);
      if (isWanted && opposite) switchedOn.delete(opposite);
      if (isWanted) switchedOn.add(name);
      else switchedOn.delete(name);
      applySettings();
    },
  };
}
