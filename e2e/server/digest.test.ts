import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { atCheckout, backendForTest, cards } from "../support/fixtures";

const place = { country: "US", region: "OR" };
const address = {
  ...place,
  name: "Test Buyer",
  line1: "1 Old St",
  city: "Portland",
  postalCode: "97201",
};

async function setUp(purchase: object = { productId: "stoneware-mug" }) {
  const backend = await backendForTest();
  const { customer, input, pay, simulator } = await atCheckout(backend, purchase);

  /** The request that a page would send after showing this quote. */
  async function show(choices: object) {
    const { data } = await customer.mutate("checkout.quote", { cartId: input.cartId, ...choices });
    const expected = { expectedTotal: data.total, expectedDigest: data.digest };
    return { idempotencyKey: randomUUID(), ...choices, ...expected };
  }
  const charged = () => simulator.charges().map((charge) => charge.amount);
  return { sql: backend.sql, customer, show, pay, charged };
}

test("other goods at the same total are refused for good", async () => {
  const { customer, show, pay, charged } = await setUp({ productId: "sound-pack" });
  const request = await show({});
  await customer.mutate("cart.removeItem", { productId: "sound-pack" });
  await customer.mutate("cart.setItem", { productId: "wallpapers", quantity: 2 });

  const refusal = await pay(request);
  expect(refusal.status).toBe(412);
  expect(refusal.error.data).toMatchObject({ reason: "order_changed", final: true });
  expect((await pay(request)).text).toBe(refusal.text);
  expect(charged()).toEqual([]);

  expect((await pay(await show({}))).data.status).toBe("succeeded");
  expect(charged()).toEqual([1200]);
});

test("a changed total keeps its reason, and changes that cancel out are still refused", async () => {
  const { sql, show, pay, charged } = await setUp();
  const request = await show({ address });
  await sql`update products set price = price + 100 where id = 'stoneware-mug'`;
  expect((await pay(request)).error.data.reason).toBe("total_changed");
  await sql`update shipping_rates set price = price - 100`;
  const again = await pay({ ...request, idempotencyKey: randomUUID() });
  expect([again.error.data.reason, charged()]).toEqual(["order_changed", []]);
});

test("a digest binds as much of the address as its quote was given", async () => {
  const { show, pay, charged } = await setUp();
  for (const change of [
    { line1: "2 New St" },
    { line2: "Flat 2" },
    { name: "Another Buyer" },
    { city: "Salem" },
    { postalCode: "97301" },
    { region: "TX" },
  ]) {
    const reply = await pay({ ...(await show({ address })), address: { ...address, ...change } });
    expect([change, reply.error?.data.reason]).toEqual([change, "order_changed"]);
  }
  for (const expectedDigest of ["nonsense", "......"]) {
    expect((await pay({ ...(await show({ address })), expectedDigest })).status).toBe(412);
  }

  const request = await show({ address: { ...place, region: "Oregon" } });
  expect((await pay({ ...request, address })).data.status).toBe("succeeded");
  expect(charged()).toEqual([3400]);
});

test("a key that joins a payment learns if its details differ, alike on every retry", async () => {
  const { sql, show, pay, charged } = await setUp();
  await sql`insert into discount_codes (code, amount, use_limit) values ('ONCE', 800, 1)`;
  const choices = { address, discountCode: "ONCE" };
  const [first, same] = [await show(choices), await show(choices)];
  const others = [
    await show({ address }),
    await show({ ...choices, address: { ...address, line1: "2 New St" } }),
    { ...(await show(choices)), email: "other@example.com" },
    { ...(await show(choices)), expectedDigest: undefined, expectedTotal: 1 },
  ];
  const { data: paid } = await pay(first);
  expect(paid).not.toHaveProperty("hasOtherDetails");
  await sql`update products set price = 9900`;

  // The second round finds no stored answers, and works each out again.
  for (const _round of [1, 2]) {
    for (const request of [first, same]) expect((await pay(request)).data).toEqual(paid);
    for (const request of others) {
      expect((await pay(request)).data).toEqual({ ...paid, hasOtherDetails: true });
    }
    await sql`delete from idempotency_keys`;
  }
  expect(charged()).toEqual([2600]);
});

test("so does one that joins a pending payment, unless that has no digest", async () => {
  const { sql, show, pay } = await setUp({ card: cards.challenge });
  await pay(await show({}));
  const other = { ...(await show({})), email: "other@example.com" };
  expect((await pay(other)).data).toMatchObject({
    status: "requires_action",
    hasOtherDetails: true,
  });
  await sql`update payments set digest = null`;
  expect((await pay(other)).data).not.toHaveProperty("hasOtherDetails");
});

test("a malformed postal code is a quote's problem, and stops the payment", async () => {
  const { customer, show, pay, charged } = await setUp();
  const choices = { address: { ...address, postalCode: "x" } };
  const { id: cartId } = (await customer.query("cart.get")).data;
  const { problems } = (await customer.mutate("checkout.quote", { cartId, ...choices })).data;
  expect(Object.keys(problems)).toEqual(["address.postalCode"]);
  const { error } = await pay(await show(choices));
  expect(error.data).toMatchObject({ reason: "address_unusable", fieldErrors: problems });
  expect(charged()).toEqual([]);
});
