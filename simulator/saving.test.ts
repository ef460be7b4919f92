import { expect, test } from "vitest";
import { EURO_ORDER, failureOf, RETURN_URL, setUpMethods } from "./test-setup";

async function setUpCustomer() {
  const parts = await setUpMethods();
  const { id: customer } = await parts.stripe.customers.create({ email: "ada@example.com" });
  const saving = { ...EURO_ORDER, customer, setup_future_usage: "off_session" };
  const saved = async (params?) =>
    (await parts.stripe.customers.listPaymentMethods(customer, params)).data;
  const reuse = async (payment_method, owner) => {
    const { id } = await parts.intents.create({ ...EURO_ORDER, customer: owner });
    return parts.intents.confirm(id, { payment_method, return_url: RETURN_URL });
  };
  return { ...parts, customer, saving, saved, reuse };
}

test("a method is saved once its intent succeeds or is processing, and only if asked", async () => {
  const { simulator, payWith, customer, saving, saved } = await setUpCustomer();
  await payWith("card", { ...EURO_ORDER, customer });
  await failureOf(payWith("4000000000000002", saving));
  const challenged = await payWith("4000000000003220", saving);
  expect(await saved()).toEqual([]);

  simulator.completeChallenge(challenged.id, "pass");
  await payWith("sepa_debit", saving);
  expect(await saved()).toMatchObject([
    { type: "sepa_debit", customer, sepa_debit: { last4: "3201" } },
    { type: "card", customer, card: { brand: "visa", last4: "3220", exp_month: 12 } },
  ]);
  expect(await saved({ type: "card" })).toHaveLength(1);
});

test("a saved method pays again for its own customer only, until it is detached", async () => {
  const { simulator, stripe, payWith, customer, saving, saved, reuse } = await setUpCustomer();
  const { payment_method: id } = await payWith("link", saving);
  const refusal = { statusCode: 400, param: "payment_method" };
  await reuse(id, customer);
  await reuse(id, customer);
  expect(await failureOf(reuse(id, undefined))).toMatchObject(refusal);
  expect(await failureOf(reuse(id, (await stripe.customers.create()).id))).toMatchObject(refusal);

  expect((await stripe.paymentMethods.detach(id)).customer).toBeNull();
  expect((await failureOf(stripe.paymentMethods.detach(id))).statusCode).toBe(400);
  expect(await failureOf(reuse(id, customer))).toMatchObject(refusal);
  expect(await saved()).toEqual([]);
  expect(simulator.paymentMethods()).toEqual([{ ...(await stripe.paymentMethods.retrieve(id)) }]);
  expect(simulator.charges()).toHaveLength(3);
});

test("a method detached while its debit is processing stays detached", async () => {
  const { simulator, stripe, payWith, saving, saved } = await setUpCustomer();
  const { id, payment_method } = await payWith("sepa_debit", saving);
  await stripe.paymentMethods.detach(payment_method);
  simulator.settleDebit(id, "succeeded");
  expect(await saved()).toEqual([]);
});

test("an unsaved method, an unknown customer and a token without consent are refused", async () => {
  const { simulator, intents, payWith, customer, saving, reuse } = await setUpCustomer();
  const { payment_method } = await payWith("card");
  expect((await failureOf(reuse(payment_method, customer))).param).toBe("payment_method");
  expect((await failureOf(reuse("pm_card_visa", "cus_unknown"))).param).toBe("customer");
  const { id } = await intents.create(saving);
  const params = { confirmation_token: simulator.createToken(), return_url: RETURN_URL };
  expect((await failureOf(intents.confirm(id, params))).param).toBe("setup_future_usage");
});
