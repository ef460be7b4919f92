import type Stripe from "stripe";
import type { Lab, LabCharge, Money } from "@/lib/lab";
import type { Simulator } from "../index";
import { summarize } from "./activity";
import { watchShop } from "./shop-traffic";
import { wireSwitches } from "./switches";
import { TEST_NUMBERS } from "./test-numbers";

/** Puts a simulator at the service of the page `/simulator`, in the process that serves the shop. */
export function openLab(simulator: Simulator, shopUrl: () => string): Lab {
  const traffic = watchShop(() => switches.isOn("loseBrowserReply"));
  const switches = wireSwitches(simulator, {
    webhookUrl: () => `${shopUrl()}/api/webhooks/stripe`,
    onWebhookDropped: traffic.noteDropped,
  });
  const markNow = () => ({ at: Date.now(), money: readMoney(simulator) });
  let cleared = markNow();

  function moneySinceCleared(): Money {
    const { charges, processing, silentDebits } = readMoney(simulator);
    return {
      charges: charges.slice(cleared.money.charges.length),
      processing,
      silentDebits: silentDebits.slice(cleared.money.silentDebits.length),
    };
  }

  return {
    ...TEST_NUMBERS,
    shopUrl,
    state: () => ({
      switchedOn: switches.list(),
      activity: summarize(
        traffic.exchanges().filter(({ at }) => at >= cleared.at),
        simulator.requests().filter(({ at }) => at >= cleared.at),
        moneySinceCleared(),
      ),
    }),
    setSwitch: switches.set,
    clearActivity() {
      cleared = markNow();
    },
    createToken: simulator.createToken,
    chargesFor: (orderIds) =>
      readMoney(simulator).charges.filter(({ orderId }) => orderId && orderIds.includes(orderId)),
  };
}

type Movement = Pick<LabCharge, "id" | "amount" | "currency"> & { intentId: string };

function readMoney(simulator: Simulator): Money {
  const intents = simulator.intents();
  const orderIds = new Map(intents.map(({ id, metadata }) => [id, metadata.order_id]));
  const describe = ({ id, intentId, amount, currency }: Movement): LabCharge => ({
    ...{ id, amount, currency },
    orderId: orderIds.get(intentId),
    method: simulator.methodOf(intentId),
  });
  const isProcessing = ({ status }: Stripe.PaymentIntent) => status === "processing";
  return {
    charges: simulator.charges().map(describe),
    processing: intents.filter(isProcessing).map((it) => describe({ ...it, intentId: it.id })),
    silentDebits: simulator.silentDebits().map(describe),
  };
}
