import { setTimeout as sleep } from "node:timers/promises";
import { and, eq } from "drizzle-orm";
import type { Customer } from "../auth/customers";
import { onlyRow, prepared } from "../db/sql";
import { preconditionFailed, Refusal, unavailable } from "../refusal";
import { createSharing } from "../runtime/concurrency";
import type { Means } from "../stripe/intent";
import type { PaymentDependencies } from "./dependencies";
import { deriveId } from "./installation";
import { describeFailure } from "./outcome";
import { stripeCustomers } from "./schema";

// Saved methods are kept at Stripe alone, which updates a reissued card and loses no commits.

/** While another server creates the same Customer, Stripe answers that the key is in use. */
const BUSY_PAUSES_MS = [200, 400, 800];

export function createSavedMethods(deps: PaymentDependencies) {
  const { db, stripe, config, limits, installationId } = deps;
  const share = createSharing<string | Refusal>();

  async function findStripeId({ id }: Customer): Promise<string | undefined> {
    const isOwn = and(eq(stripeCustomers.customerId, id), eq(stripeCustomers.mode, config.mode));
    const [row] = await prepared(db.select().from(stripeCustomers).where(isOwn));
    return row?.stripeId;
  }

  async function createStripeId({ id: customerId, email }: Customer): Promise<string | Refusal> {
    const create = () =>
      stripe.createCustomer(deriveId(installationId, "customer", customerId), {
        metadata: { installation_id: installationId, customer_id: customerId, email },
      });
    let outcome = await create();
    for (const pauseMs of BUSY_PAUSES_MS) {
      if (outcome.kind !== "busy") break;
      await sleep(pauseMs);
      outcome = await create();
    }
    if (outcome.kind === "refused") {
      const message = "We can't save a way to pay just now, but you can pay without saving it.";
      return preconditionFailed("cannot_save", `${message} You have not been charged.`);
    }
    if (outcome.kind !== "ok") throw unavailable();
    // The first row stays, should Stripe have forgotten the key between two racing requests.
    const rows = await db
      .insert(stripeCustomers)
      .values({ customerId, mode: config.mode, stripeId: outcome.value })
      .onConflictDoUpdate({
        target: [stripeCustomers.customerId, stripeCustomers.mode],
        set: { mode: config.mode },
      })
      .returning();
    return onlyRow(rows).stripeId;
  }

  async function findOrCreateStripeId(customer: Customer, { savedMethodId }: Means) {
    if (!customer.email) {
      const message = "Sign in to save a way to pay, or to use one. You have not been charged.";
      return preconditionFailed("account_needed", message);
    }
    const known = await findStripeId(customer);
    if (known) return known;
    if (!savedMethodId) return share(customer.id, () => createStripeId(customer)).result;
    const gone = describeFailure({ cancelReason: "saved_method_gone", method: null });
    return preconditionFailed(gone.reason, gone.message);
  }

  return {
    /**
     * Adds the account's Stripe Customer where a payment needs it. Never call it in a transaction.
     * A refusal waits in the result, to be thrown only for a new key: a retry may have been charged.
     */
    async withCustomer<Input extends Means>(
      customer: Customer,
      input: Input,
    ): Promise<() => Input> {
      if (!input.savedMethodId && !input.savesMethod) return () => input;
      const found = await findOrCreateStripeId(customer, input);
      return () => {
        if (typeof found !== "string") throw found;
        return { ...input, stripeCustomerId: found };
      };
    },

    /** Newest first. */
    async list(customer: Customer) {
      const stripeId = await findStripeId(customer);
      if (!stripeId) return [];
      await limits.savedMethodCalls(customer.id);
      const listed = await stripe.listSavedMethods(stripeId);
      if (listed.kind !== "ok") throw unavailable();
      return listed.value.items;
    },

    /** One that has been removed already counts as removed. */
    async remove(customer: Customer, methodId: string): Promise<void> {
      const notFound = () =>
        new Refusal("NOT_FOUND", "That way to pay is not saved in your account.", {
          reason: "saved_method_gone",
        });
      const stripeId = await findStripeId(customer);
      if (!stripeId) throw notFound();
      await limits.savedMethodCalls(customer.id);
      const found = await stripe.retrieveMethod(methodId);
      if (found.kind === "refused" && found.error.code === "resource_missing") throw notFound();
      if (found.kind !== "ok") throw unavailable();
      const owner = found.value.stripeCustomerId;
      if (!owner) return;
      if (owner !== stripeId) throw notFound();
      // After a race or a lost reply, the retry finds it removed.
      if ((await stripe.detachMethod(methodId)).kind !== "ok") throw unavailable();
    },
  };
}
