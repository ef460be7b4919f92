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
  const count = tally.declare("Webhooks", Object.values(LABELS));
  const drawFate = random.deck(FATES);
  const silenced = new Set<string>();
  const url = () => `${random.pick(urls)}/api/webhooks/stripe`;

  simulator.setWebhooks({
    url,
    fate(event) {
      const { id } = event.data.object as { id: string };
      const fate = silenced.has(id) ? "lose" : drawFate();
      if (fate !== "deliver") count(LABELS[fate]);
      return fate;
    },
  });

  return {
    /** Loses every later event about this object. */
    silence: (objectId: string) => void silenced.add(objectId),
    async stop(): Promise<void> {
      simulator.setWebhooks({ url });
      await simulator.webhooksSettled();
    },
  };
}
