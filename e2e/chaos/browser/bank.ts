import { setTimeout as sleep } from "node:timers/promises";
import { namesOf } from "../random";
import type { Surroundings } from "../workload";
import type { Browser } from "./browsers";

/** About as long as a cancel, or a return, takes to reach Stripe. */
const MAX_DELAY_MS = 300;
const RETURN_TIMEOUT_MS = 4_000;

type Customer = Pick<Browser, "fetch" | "random" | "leave">;

interface Visit {
  answer(answer: "approve" | "refuse" | "expire"): void;
  approveSoon(): void;
  /** Once every window has run out, and so after the shop's cancel. */
  approveAtTheEnd(): void;
  comeBack(credentials?: "omit"): Promise<void>;
  loseWebhooks(): void;
  leave(): void;
}

const REACTIONS = {
  async "approves and returns"({ answer, comeBack }) {
    answer("approve");
    await comeBack();
  },
  async "approves and returns twice"({ answer, comeBack }) {
    answer("approve");
    await Promise.all([comeBack(), comeBack()]);
  },
  async "approves and returns with no cookie, webhooks lost"(visit) {
    visit.loseWebhooks();
    visit.answer("approve");
    await visit.comeBack("omit");
    visit.leave();
  },
  async "returns before Stripe knows"({ answer, comeBack }) {
    await comeBack();
    answer("approve");
  },
  async "approves and never returns, webhooks lost"({ loseWebhooks, answer, leave }) {
    loseWebhooks();
    answer("approve");
    leave();
  },
  async "refuses and returns"({ answer, comeBack }) {
    answer("refuse");
    await comeBack();
  },
  async "lets it expire and returns"({ answer, comeBack }) {
    answer("expire");
    await comeBack();
  },
  async "walks away, and approves too late"({ approveAtTheEnd, leave }) {
    approveAtTheEnd();
    leave();
  },
  async "cancels, and approves meanwhile"({ approveSoon }) {
    approveSoon();
    return "canceled";
  },
  async "cancels, and approves afterwards"({ approveAtTheEnd }) {
    approveAtTheEnd();
    return "canceled";
  },
} satisfies Record<string, (visit: Visit) => Promise<unknown>>;
type Reaction = keyof typeof REACTIONS;

/** Customers on their bank's page, after a redirect. */
export function createBank({ shop: { simulator }, webhooks, tally, random }: Surroundings) {
  const count = tally.declare("At the bank", namesOf(REACTIONS));
  const once = Object.fromEntries(namesOf(REACTIONS).map((name) => [name, 1]));
  const draw = random
    .fork("bank")
    .deck({ ...once, "approves and returns": 4 } as Record<Reaction, number>);
  const approvedLate = new Set<string>();

  /** The bank's link, and then what the page behind it asks. The answers are overheard. */
  async function comeBack({ fetch }: Customer, intentId: string, credentials?: "omit") {
    const { pathname, search } = new URL(simulator.returnUrlOf(intentId));
    const input = encodeURIComponent(JSON.stringify({ token: pathname.split("/").at(-1) }));
    for (const path of [pathname + search, `/api/trpc/payments.afterReturn?input=${input}`]) {
      const signal = AbortSignal.timeout(RETURN_TIMEOUT_MS);
      await fetch(path, { redirect: "manual", credentials, signal }).catch(() => {});
    }
  }

  return {
    async visit(customer: Customer, intentId: string): Promise<"canceled" | "finished"> {
      const reaction = draw();
      count(reaction);
      const answer: Visit["answer"] = (it) => void simulator.answerBank(intentId, it);
      const end = await REACTIONS[reaction]({
        answer,
        approveSoon: () =>
          void sleep(customer.random.between(0, MAX_DELAY_MS)).then(() => answer("approve")),
        approveAtTheEnd: () => void approvedLate.add(intentId),
        comeBack: (credentials) => comeBack(customer, intentId, credentials),
        loseWebhooks: () => webhooks.silence(intentId),
        leave: customer.leave,
      });
      return end === "canceled" ? end : "finished";
    },

    approveLate(): void {
      for (const intentId of approvedLate) simulator.answerBank(intentId, "approve");
    },
  };
}
