import { describe, expect } from "vitest";
import { type Method, rulesOf } from "../../lib/payment-methods";
import { toSavedMethod } from "../../server/stripe/saved-method";
import { eventually, newKey, refusalOf } from "./fixtures";
import { TEST_MEANS, test } from "./shop";

const CUSTOMER = { metadata: { made_by: "PayOnce check" } };

const newCustomer = async ({ stripe }) => (await stripe.customers.create(CUSTOMER, newKey())).id;

async function listSaved({ stripe }, customerId: string) {
  return (await stripe.customers.listPaymentMethods(customerId)).data.map(toSavedMethod);
}

/** Resolves to the means with which its customer pays next time. */
async function save(account, shop, method: Method = "card") {
  const stripeCustomerId = await newCustomer(account);
  const { id } = await shop.pay(method, { stripeCustomerId, savesMethod: true });
  const { paymentMethodId: savedMethodId } = await shop.settled(id);
  return { stripeCustomerId, savedMethodId };
}

describe("Saved methods", () => {
  test("a Customer's key replays, so an account gets only one", async ({ account: { stripe } }) => {
    const key = newKey();
    const { id } = await stripe.customers.create(CUSTOMER, key);
    expect((await stripe.customers.create(CUSTOMER, key)).id).toBe(id);
  });

  for (const method of Object.keys(TEST_MEANS) as Method[]) {
    test(`${rulesOf(method).name}: it is saved by a payment, is listed, and pays again`, async ({
      account,
      shop,
    }) => {
      const means = await save(account, shop, method);
      const { savedMethodId: id, stripeCustomerId } = means;
      await eventually(async () => {
        expect(await listSaved(account, stripeCustomerId)).toMatchObject([
          { id, method, stripeCustomerId, last4: expect.stringMatching(/^\d{4}$/) },
        ]);
      });
      const again = await shop.confirm((await shop.offer(method, means)).id, means);
      expect((await shop.settled(again.id)).status).toBe("succeeded");
    });
  }

  test("a payment saves nothing unless it is asked to", async ({ account, shop }) => {
    const stripeCustomerId = await newCustomer(account);
    expect((await shop.pay("card", { stripeCustomerId })).status).toBe("succeeded");
    expect(await listSaved(account, stripeCustomerId)).toEqual([]);
  });

  test("another customer's method is refused, and shows whose it is", async ({ account, shop }) => {
    const means = await save(account, shop);
    const { id } = await shop.offer("card", { stripeCustomerId: await newCustomer(account) });
    expect((await refusalOf(shop.confirm(id, means))).status).toBe(400);
    expect((await shop.read(id)).status).toBe("requires_payment_method");
    const { customer } = await account.stripe.paymentMethods.retrieve(means.savedMethodId);
    expect(customer).toBe(means.stripeCustomerId);
  });

  test("a removed method has no customer, pays no more, and cannot be removed twice", async ({
    account,
    shop,
  }) => {
    const { paymentMethods } = account.stripe;
    const means = await save(account, shop);
    await paymentMethods.detach(means.savedMethodId);
    expect((await refusalOf(paymentMethods.detach(means.savedMethodId))).status).toBe(400);
    expect((await paymentMethods.retrieve(means.savedMethodId)).customer).toBeNull();
    expect(await listSaved(account, means.stripeCustomerId)).toEqual([]);
    const { id } = await shop.offer("card", means);
    expect((await refusalOf(shop.confirm(id, means))).status).toBe(400);
  });
});
