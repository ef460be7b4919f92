import { randomUUID } from "node:crypto";
import { describe, expect } from "vitest";
import { eventsOf, eventually, refusalOf, test } from "./fixtures";

const ALL = { limit: 1_000 };

describe("Finding out later", () => {
  test("the event list reports a charge and its refund, and whose they are", async ({
    account,
  }) => {
    const [paymentId, installationId] = [randomUUID(), randomUUID()];
    const metadata = { payment_id: paymentId, installation_id: installationId };
    const intent = await account.confirm((await account.create({ metadata })).id);
    const refund = await account.stripe.refunds.create({ payment_intent: intent.id });
    await eventually(async () => {
      const events = await eventsOf(account, intent);
      const ofType = (type) => events.find((event) => event.type === type);
      expect(ofType("payment_intent.succeeded")).toMatchObject({ paymentId, installationId });
      expect(ofType("refund.created")).toMatchObject({ objectId: refund.id });
    });
  });

  test("the event list reports a dispute, and names its payment", async ({ account }) => {
    const intent = await account.pay("pm_card_createDispute");
    await eventually(async () => {
      const types = (await eventsOf(account, intent)).map((event) => event.type);
      expect(types).toContain("charge.dispute.created");
    });
  });

  test("the list of payments is newest first, and its pages miss and repeat nothing", async ({
    account: { intents, create },
  }) => {
    const made = [await create(), await create(), await create(), await create()];
    const created = { gte: made[0].created, lte: made[3].created };
    const listed = await intents.list({ limit: 3, created }).autoPagingToArray(ALL);

    const ids = listed.map((it) => it.id);
    expect(ids).toEqual(expect.arrayContaining(made.map((it) => it.id)));
    expect(new Set(ids).size).toBe(ids.length);
    // Stripe promises no order within one second.
    const times = listed.map((it) => it.created);
    expect(times).toEqual(times.toSorted((a, b) => b - a));
  });

  test("what does not exist is a 404 that says so", async ({ account: { stripe } }) => {
    const missing = { status: 404, code: "resource_missing" };
    expect(await refusalOf(stripe.paymentIntents.retrieve("pi_none"))).toMatchObject(missing);
    expect(await refusalOf(stripe.confirmationTokens.retrieve("ctoken_none"))).toMatchObject(
      missing,
    );
    expect(await refusalOf(stripe.paymentMethods.retrieve("pm_none"))).toMatchObject(missing);
    expect(await refusalOf(stripe.refunds.retrieve("re_none"))).toMatchObject(missing);
    expect(await refusalOf(stripe.disputes.retrieve("du_none"))).toMatchObject(missing);
  });

  test("a wrong secret key is a 401, never an empty list", async ({ account: { withKey } }) => {
    expect((await refusalOf(withKey("sk_test_wrong").paymentIntents.list())).status).toBe(401);
  });
});
