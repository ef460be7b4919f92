import { createStaff } from "../accounts";
import { readBooks } from "../books";
import { insist } from "../browser/browsers";
import { HABITS } from "../browser/habits";
import { openTab } from "../browser/tab";
import { wasTold } from "../browser/testimony";
import { addStripeFaults } from "../faults/stripe";
import { inLanes } from "../lanes";
import { playScenes } from "../scenes";
import { listZeros } from "../tally";
import type { Stage, Workload } from "../workload";
import { checkRefunds, countExcused, listUnrecorded } from "./checks";
import { REFUND_FAULTS } from "./faults";
import { refundPage } from "./page";
import { isGuestOrder, type Props, SCENES, whole } from "./scenes";
import { createTargets } from "./targets";
import { awaitReferrals, listUnknowable } from "./write-offs";

export async function startRefunds(stage: Stage): Promise<Workload> {
  const { shop, random, tally, webhooks } = stage;
  const { simulator } = shop;
  addStripeFaults({ simulator, random, tally }, "Server to Stripe, for refunds", REFUND_FAULTS);
  webhooks.treatApart("Refund and dispute webhooks", /refund|dispute/);
  const { testimony, asStaff } = await createStaff(stage, 2);
  const take = createTargets(stage);
  let hasDecided = false;

  const propsFor = (description: string): Props => ({
    ...{ simulator, take, loseWebhooks: webhooks.silence, random: random.fork(description) },
    async refund(input, habit = "waits") {
      let cameIntoPlay = false;
      await asStaff(description, (browser) =>
        HABITS[habit]({
          browser,
          openTab: () => openTab(browser, refundPage(input)),
          count() {
            cameIntoPlay = true;
          },
        }),
      );
      return cameIntoPlay;
    },
  });

  /** Stripe may have forgotten every earlier 500, and each run should end with a write-off. */
  async function strandOneRefund(): Promise<void> {
    const target = await take(isGuestOrder);
    if (!target) return;
    simulator.addFault({
      on: "create_refund",
      effect: "stored_500",
      when: ({ params }) => params.payment_intent === target.intentId,
    });
    await propsFor("Staff, whose refund is stranded").refund(whole(target));
  }

  return {
    ...playScenes(stage, { group: "Refunds", offset: 3, scenes: SCENES, propsFor }),

    async listUnresolved() {
      const books = await readBooks(shop);
      const awaitingStaff = hasDecided ? [] : listUnknowable(shop, books);
      const pending = books.refundRows.filter(
        (it) => it.status === "pending" && !awaitingStaff.includes(it.id),
      );
      return [...pending.map((row) => `Refund ${row.id}, pending`), ...listUnrecorded(books)];
    },

    async decide() {
      await strandOneRefund();
      const referred = await awaitReferrals(shop, listUnknowable(shop, await readBooks(shop)));
      await inLanes(referred, (refundId) =>
        asStaff(`Staff, who write off ${refundId}`, (browser) =>
          insist(browser, (options) => browser.api.refunds.writeOff.mutate({ refundId }, options)),
        ),
      );
      hasDecided = true;
    },

    async judge() {
      await testimony.askAgain();
      const books = await readBooks(shop);
      const outcomes = await countOutcomes(stage);
      return {
        outcomes: {
          "refunds at Stripe": books.refunds.length,
          "disputes at Stripe": books.disputes.length,
          ...outcomes,
          'keys told "refunded"': testimony.countKeys(wasTold("succeeded")),
          'keys told "refund failed", or refused': testimony.countKeys(wasTold("failed")),
          ...countExcused(books, testimony),
        },
        violations: {
          ...checkRefunds(books, testimony),
          "Refund outcomes never reached": listZeros(outcomes),
        },
      };
    },
  };
}

async function countOutcomes({ shop }: Stage) {
  const [counts] = await shop.sql`
    select count(*) filter (where status = 'succeeded' and staff_email is not null)::int as "staff refunds that succeeded",
      count(*) filter (where failure_reason = 'written_off')::int as "refunds written off",
      (select count(distinct event ->> 'eventId') from timeline_entries
        where event ->> 'kind' = 'listed_event' and event ->> 'type' ~ 'refund|dispute')::int
        as "refund and dispute events found in the list"
    from refunds`;
  return { ...counts };
}
