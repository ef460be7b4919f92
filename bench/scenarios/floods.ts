import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { SMTPServer } from "smtp-server";
import { reservePort } from "@/e2e/support/ports";
import type { Shop } from "@/e2e/support/shop";
import { FLOODS, type Flood } from "../floods/floods";
import { createSender } from "../floods/sender";
import { median, ratio, warmUp } from "../measure";
import { prepareCheckout, timePayment, timePurchase } from "../purchase";
import { MAX_MEGABYTES, peakResidentBytes } from "../resident-memory";
import { type Figure, inShop, type Scenario, STRIPE_LATENCY_MS } from "../scenario";

const WARM_UP_ROUNDS = 30;
const ROUNDS = 3;
const MAX_SLOWDOWN = 3;
/** So that the honest payment meets the flood, and does not slip in before it. */
const HEAD_START_MS = 100;
const PROBE_INTERVAL_MS = 250;

/** One server meets each flood in turn, while an honest customer at another address pays. */
export const floods: Scenario = {
  name: "floods",
  async run(postgresUrl) {
    const port = await reservePort();
    const smtp = new SMTPServer({ disabledCommands: ["AUTH", "STARTTLS"], closeTimeout: 1 });
    await once(smtp.listen(port, "127.0.0.1"), "listening");
    const env = { SMTP_URL: `smtp://127.0.0.1:${port}` };
    return inShop({ env }, measureAll)(postgresUrl).finally(() => smtp.close());
  },
};

async function measureAll(shop: Shop): Promise<Figure[]> {
  const [server] = shop.servers;
  assert(server);
  await warmUp(WARM_UP_ROUNDS, { pay: () => timePurchase(shop) });
  shop.simulator.setLatency(STRIPE_LATENCY_MS);

  const figures: Figure[] = [];
  const probes: number[] = [];
  const peaks: number[] = [];
  for (const [index, flood] of FLOODS.entries()) {
    const measuring = measure(shop, flood, `198.51.${index}`, probes);
    peaks.push((await peakResidentBytes(server.pid, measuring)) / 1e6);
    figures.push(...(await measuring));
  }
  return [
    ...figures,
    {
      ...{ name: "Failed health checks", unit: "", target: { atMost: 0 } },
      value: probes.filter((status) => status !== 200).length,
      detail: `${probes.length} checks`,
    },
    {
      ...{ name: "The server's peak resident memory", unit: " MB" },
      ...{ value: Math.max(...peaks), target: { atMost: MAX_MEGABYTES } },
      detail: `After each flood: ${peaks.map((it) => it.toFixed(0)).join(", ")}`,
    },
  ];
}

async function measure(shop: Shop, flood: Flood, network: string, probes: number[]) {
  const { name, damage } = flood;
  const quiet: number[] = [];
  const flooded: number[] = [];
  const damages: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    quiet.push(await timePurchase(shop));
    const before = (await damage?.count(shop)) ?? 0;
    flooded.push(await timeUnder(shop, flood, `${network}.${round}`, probes));
    damages.push(((await damage?.count(shop)) ?? 0) - before);
  }
  const figures = [ratio(`${name}: a payment`, median(flooded), median(quiet), MAX_SLOWDOWN)];
  if (!damage) return figures;
  const target = { atMost: damage.atMost };
  const detail = `The most of ${ROUNDS} rounds`;
  const value = Math.max(...damages);
  return [...figures, { name: damage.name, value, unit: "" as const, target, detail }];
}

async function timeUnder(shop: Shop, flood: Flood, address: string, probes: number[]) {
  const requests = await flood.prepare(shop, address);
  const checkout = await prepareCheckout(shop, flood.productId ? [flood.productId] : undefined);
  const { send, close } = createSender(shop.url);
  let isPaid = false;
  let isOver = false;

  async function pour() {
    do {
      for (const status of await Promise.all(requests.map(send))) {
        assert(flood.statuses.includes(status), `${flood.name}: a request answered ${status}`);
      }
    } while (flood.isRepeated && !isPaid);
    isOver = true;
  }

  async function pay() {
    await delay(HEAD_START_MS);
    return timePayment(shop, checkout).finally(() => {
      isPaid = true;
    });
  }

  async function probe() {
    while (!isOver) {
      probes.push(await send({ path: "/api/health", address: "192.0.2.1" }));
      await delay(PROBE_INTERVAL_MS);
    }
  }

  const [ms] = await Promise.all([pay(), pour(), probe()]).finally(close);
  return ms;
}
