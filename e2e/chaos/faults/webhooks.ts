import type { Fate, Simulator } from "@/simulator";
import type { Random } from "../random";
import type { Tally } from "../tally";

const FATES: Record<Fate, number> = { deliver: 12, lose: 3, repeat: 2, reorder: 2, early: 1 };
const LABELS = { lose: "lost", repeat: "repeated", reorder: "reordered", early: "early" };

export type WebhookFaults = ReturnType<typeof startWebhookFaults>;

export function startWebhookFaults(
  simulator: Simulator,
  urls: string[],
  random: Random,
  tally: Tally,
) {
  const createGroup = (name: string, types: RegExp, { silencesOneIn = Infinity } = {}) => ({
    types,
    isSilenced: () => random.next() < 1 / silencesOneIn,
    count: tally.declare(name, Object.values(LABELS)),
    drawFate: random.fork(name).deck(FATES),
  });
  const general = createGroup("Webhooks", /./);
  const groups: (typeof general)[] = [];
  const silenced = new Set<string>();
  const url = () => `${random.pick(urls)}/api/webhooks/stripe`;

  simulator.setWebhooks({
    url,
    fate(event) {
      const { count, drawFate, isSilenced } =
        groups.find(({ types }) => types.test(event.type)) ?? general;
      const object = event.data.object as { id: string; payment_intent?: string };
      const fate = silenced.has(object.payment_intent ?? object.id) ? "lose" : drawFate();
      if (isSilenced()) silenced.add(object.id);
      if (fate !== "deliver") count(LABELS[fate]);
      return fate;
    },
  });

  return {
    /** Deals these events their own fates, so that they meet every one however few they are. After one in `silencesOneIn`, the intent is silenced. */
    treatApart: (...group: Parameters<typeof createGroup>) =>
      void groups.push(createGroup(...group)),
    /** Loses every later event about this intent, its refunds and its disputes. */
    silence: (intentId: string) => void silenced.add(intentId),
    async stop(): Promise<void> {
      simulator.setWebhooks({ url });
      await simulator.webhooksSettled();
    },
  };
}
