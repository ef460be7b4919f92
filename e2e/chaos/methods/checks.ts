import { rulesOf } from "@/lib/payment-methods";
import { unpackRecord } from "@/server/stripe/metadata";
import { type Books, indexByPayment, indexStandingRefunds, paymentIdOf } from "../books";
import { type Testimony, wasTold } from "../browser/testimony";
import { withoutReturned } from "../forgotten/returned";
import { indexBy, sumOf } from "../lists";
import type { Violations } from "../workload";

/** What was seen in the shop's rows during the run, and may have left no trace at its end. */
export interface Sightings {
  headStartIntents: Set<string>;
  /** What Stripe said of each intent, just after its order was first seen as paid or credited. */
  statusOnDelivery: Map<string, string | undefined>;
}

/** The promises that redirects, debits, saved methods and head starts add. */
export function checkMethods(books: Books, testimony: Testimony, seen: Sightings): Violations {
  return {
    "Carts with a debit and another live payment": listOverlaps(books),
    "Delivered before the money came": [...seen.statusOnDelivery]
      .filter(([, status]) => status !== "succeeded")
      .map(([intentId, status]) => `Intent ${intentId} was ${status}`),
    ...judgeWords(books, testimony).violations,
    "Orders with another method than Stripe's": books.sales
      .filter(({ orderStatus, method }) => orderStatus === "paid" || method)
      .filter(({ intentId, method }) => (books.methods.get(intentId) ?? method) !== method)
      .map((sale) => `Order ${sale.orderId} has ${sale.method}`),
    "Accounts with two Stripe Customers": listSplitAccounts(books),
    "Intents left open": listOpenIntents(books, seen).known.map((id) => `Intent ${id}`),
    "Books that differ from Stripe": listBookDifferences(books),
  };
}

function intentEvents({ events }: Books) {
  return events
    .filter(({ type }) => type.startsWith("payment_intent."))
    .map(({ type, data }) => ({
      change: type.replace("payment_intent.", ""),
      id: (data.object as { id: string }).id,
    }));
}

/** In the order of Stripe's events, since a debit that fails later was live all the same. */
function listOverlaps(books: Books): string[] {
  const cartOf = new Map(books.intents.map(({ id, metadata }) => [id, metadata.cart_id]));
  const kept = new Set(withoutReturned(books).charges.map((charge) => charge.intentId));
  const liveIn = new Map<string, Map<string, string>>();
  const overlaps: string[] = [];
  for (const { id, change } of intentEvents(books)) {
    const cartId = cartOf.get(id);
    if (!cartId) continue;
    const live = liveIn.get(cartId) ?? new Map<string, string>();
    liveIn.set(cartId, live);
    if (change === "payment_failed" || change === "canceled") live.delete(id);
    if (change !== "processing" && change !== "succeeded") continue;
    for (const [other, state] of live) {
      const isOverlap = other !== id && [state, change].includes("processing");
      if (isOverlap)
        overlaps.push(`Cart ${cartId}: ${id} was ${change} while ${other} was ${state}`);
    }
    // A forgotten charge that goes back frees its cart. "Carts charged twice" checks when.
    if (change === "succeeded" && !kept.has(id)) live.delete(id);
    else live.set(id, change);
  }
  return overlaps;
}

/**
 * A second tab's key leaves no trace at Stripe. If a failover loses its join to a redirect, the shop
 * cannot warn it, so those are `unwarned` and no violation.
 */
export function judgeWords(books: Books, { keys, payments }: Testimony) {
  const intentsOf = indexByPayment(books.intents);
  const intentsUnder = indexBy(books.intents, ({ metadata }) => [
    (unpackRecord(metadata) as { key?: string } | undefined)?.key,
  ]);
  const chargesOf = indexByPayment(books.charges);
  const eventsOf = indexBy(intentEvents(books), ({ id }) => [id]);
  const silentlyDebited = new Set(books.silentDebits.map((it) => it.intentId));
  const storyOf = (id: string) => eventsOf(id).map(({ change }) => change);

  const wasAccepted = (paymentId: string) =>
    intentsOf(paymentId).some(({ id }) => storyOf(id).includes("processing"));
  const wasCanceledAtBank = (paymentId: string) =>
    intentsOf(paymentId).some(
      ({ id }) =>
        silentlyDebited.has(id) ||
        (payments.get(paymentId)?.has("sent to the bank") &&
          rulesOf(books.methods.get(id)).flow === "redirect" &&
          storyOf(id).slice(-2).join() === "requires_action,canceled"),
    );
  const told = [...keys].map(([key, history]) => {
    const lost = history.losable.map((it) => it.paymentId);
    const traceable = [
      ...history.paymentIds,
      ...intentsUnder(key).flatMap((it) => paymentIdOf(it) ?? []),
    ];
    const ids = [...new Set([...traceable, ...lost.flatMap((id) => id ?? [])])];
    return { history, ids, traceable, description: `Key ${key}, of payments [${ids.join(", ")}]` };
  });

  const denied = told.filter((it) => it.history.isToldNotCharged && it.ids.some(wasCanceledAtBank));
  const unwarned = denied.filter((it) => !it.traceable.some(wasCanceledAtBank));

  const violations: Violations = {
    'False "accepted"': told
      .filter(({ history, ids }) => wasTold("accepted")(history) && !ids.some(wasAccepted))
      .map((key) => key.description),
    'Told "not charged" of a redirect canceled at the bank': [
      ...denied.filter((key) => !unwarned.includes(key)).map((key) => key.description),
      ...[...payments]
        .filter(([id, heard]) => heard.has("not charged") && wasCanceledAtBank(id))
        .map(([id]) => `Payment ${id}, on its return page`),
    ],
    "False answers on the return page": [...payments]
      .filter(([id, heard]) =>
        chargesOf(id).length > 0 ? heard.has("failed") : heard.has("succeeded"),
      )
      .map(([id, heard]) => `Payment ${id}: ${[...heard].join(", ")}`),
  };
  return { violations, unwarned };
}

/** A Customer whose creation went unanswered, and which no intent names, holds nothing. */
function listSplitAccounts({ customers, intents }: Books): string[] {
  const named = new Set(intents.map((intent) => intent.customer));
  const inUse = customers.filter(({ id }) => named.has(id));
  const customersOf = indexBy(inUse, ({ metadata }) => [metadata.email]);
  return [...new Set(inUse.map(({ metadata }) => metadata.email))]
    .filter((email) => customersOf(email).length > 1)
    .map((email) => `${email} has ${customersOf(email).map(({ id }) => id)}`);
}

/** One that is `unknown` was never confirmed, nor seen in any row, so nobody can use or cancel it. */
export function listOpenIntents(books: Books, { headStartIntents }: Sightings) {
  const used = new Set([
    ...headStartIntents,
    ...books.sales.map((sale) => sale.intentId),
    ...intentEvents(books).flatMap(({ id, change }) => (change === "created" ? [] : id)),
  ]);
  const open = books.intents
    .filter(({ status }) => status !== "succeeded" && status !== "canceled")
    .map(({ id }) => id);
  return { known: open.filter((id) => used.has(id)), unknown: open.filter((id) => !used.has(id)) };
}

/** What Stripe holds for each charge, after its refunds and disputes. */
export function listTakings(all: Books) {
  const books = withoutReturned(all);
  const refundsOf = indexStandingRefunds(books);
  const disputesOf = indexBy(books.disputes, (it) => [String(it.payment_intent)]);
  const total = (items: { amount: number }[]) => sumOf(items, (item) => item.amount);
  return books.charges.map(({ intentId, amount, currency, metadata }) => {
    const moves = disputesOf(intentId).flatMap((it) => it.balance_transactions);
    const net = amount - total(refundsOf(intentId)) + total(moves);
    return { orderId: metadata.order_id, currency, amount: net };
  });
}

/** By order and currency, so that two errors cannot cancel out. */
function listBookDifferences(books: Books): string[] {
  const takings = listTakings(books);
  const nameOf = (it: (typeof takings)[number]) => `Order ${it.orderId}, in ${it.currency}`;
  const atStripe = indexBy(takings, (it) => [nameOf(it)]);
  const inBooks = indexBy(books.movements, (it) => [nameOf(it)]);
  return [...new Set([...takings, ...books.movements].map(nameOf))].flatMap((name) => {
    const [ours, theirs] = [inBooks, atStripe].map((of) => sumOf(of(name), (it) => it.amount));
    return ours === theirs ? [] : [`${name}: ${ours} in the books, and ${theirs} at Stripe`];
  });
}
