import { describe, expect } from "vitest";
import { ALL_METHODS, rulesOf } from "../../lib/payment-methods";
import { RETURN_URL } from "../test-setup";
import { eventsOf, eventually, refusalOf, WRONG_STATE } from "./fixtures";
import { TEST_MEANS, test } from "./shop";

const ofFlow = (flow: string) => ALL_METHODS.filter((method) => rulesOf(method).flow === flow);
const FIRST_STATUS = { instant: "succeeded", redirect: "requires_action", debit: "processing" };

describe("Ways to pay", () => {
  // Not Link, whose token needs a login.
  for (const method of ["card", ...ofFlow("redirect"), ...ofFlow("debit")] as const) {
    const { name, flow } = rulesOf(method);
    test(`${name}: a token confirms the shop's intent to ${FIRST_STATUS[flow]}, and still shows its type`, async ({
      account: { stripe },
      shop,
    }) => {
      const { id, status, tokenId } = await shop.pay(method);
      expect(status).toBe(FIRST_STATUS[flow]);
      expect(await stripe.confirmationTokens.retrieve(tokenId)).toMatchObject({
        payment_intent: id,
        payment_method_preview: { type: method },
      });
    });
  }

  test("a type that does not suit the currency is dropped, and cards still work", async ({
    shop,
  }) => {
    expect((await shop.create(["card", "ideal"], "usd")).methodTypes).toEqual(["card"]);
  });

  test("a token of a type that the intent does not allow is refused by name, and charges nothing", async ({
    shop,
  }) => {
    const { currency } = await shop.offer("ideal");
    const { id } = await shop.create(["card"], currency);
    const token = await shop.tokenize("ideal", currency);
    expect(await refusalOf(shop.confirm(id, { confirmationToken: token.id }))).toMatchObject({
      status: 400,
      code: "payment_intent_incompatible_payment_method",
    });
    expect((await shop.read(id)).status).toBe("requires_payment_method");
  });
});

describe("Redirects", () => {
  for (const method of ofFlow("redirect")) {
    const { name } = rulesOf(method);
    test(`${name}: the bank's address can be read again, and leads back to the shop`, async ({
      shop,
    }) => {
      const { id, nextAction, redirectUrl } = await shop.pay(method);
      expect(nextAction?.type).toBe("redirect_to_url");
      expect(nextAction.redirect_to_url.return_url).toBe(RETURN_URL);
      // Neither is printed, since the address approves the payment.
      const urls = [redirectUrl, (await shop.read(id)).redirectUrl];
      expect(urls.map((url) => /^https?:\/\//.test(url))).toEqual([true, true]);
    });

    test(`${name}: it can be canceled while the customer is at the bank, and then not confirmed`, async ({
      account: { intents, confirm },
      shop,
    }) => {
      const { id } = await shop.pay(method);
      expect((await intents.cancel(id)).status).toBe("canceled");
      expect(await refusalOf(confirm(id))).toMatchObject(WRONG_STATE);
      const { status, amount_received, next_action } = await intents.retrieve(id);
      expect([status, amount_received, next_action]).toEqual(["canceled", 0, null]);
    });
  }
});

describe("Direct debits", () => {
  for (const method of ofFlow("debit")) {
    const { name } = rulesOf(method);
    const { fails, isReturned } = TEST_MEANS[method];
    const expectEvent = (account, intent, type: string) =>
      eventually(async () => {
        expect((await eventsOf(account, intent)).map((event) => event.type)).toContain(type);
      });

    test(`${name}: processing ends in a charge, and an event says so`, async ({
      account,
      shop,
    }) => {
      const intent = await shop.settled((await shop.pay(method)).id);
      expect([intent.status, intent.chargeId]).toEqual(["succeeded", expect.any(String)]);
      await expectEvent(account, intent, "payment_intent.succeeded");
    });

    test(`${name}: one that fails has an error and an event, and can be canceled`, async ({
      account,
      shop,
    }) => {
      const paying = await shop.pay(method, {}, fails);
      const { status, lastError } = await shop.settled(paying.id);
      expect([paying.status, status]).toEqual(["processing", "requires_payment_method"]);
      expect(lastError).toBeDefined();
      await expectEvent(account, paying, "payment_intent.payment_failed");
      expect((await account.intents.cancel(paying.id)).status).toBe("canceled");
    });

    test(`${name}: one that is returned arrives as a dispute`, async ({ account, shop }) => {
      const intent = await shop.settled((await shop.pay(method, {}, isReturned)).id);
      expect(intent.status).toBe("succeeded");
      await expectEvent(account, intent, "charge.dispute.created");
    });
  }
});
