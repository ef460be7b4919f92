import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { signIn, signUp } from "../support/accounts";
import { backendForTest, cards } from "../support/fixtures";

/** A browser with these quantities in its cart. */
async function browserWith(backend, items: Record<string, number>) {
  const customer = backend.customer();
  for (const [productId, quantity] of Object.entries(items))
    await customer.mutate("cart.setItem", { productId, quantity });
  const cart = async () => (await customer.query("cart.get")).data;
  const { id: cartId, total: expectedTotal } = await cart();
  return {
    ...{ customer, cartId, cart },
    contents: async () =>
      Object.fromEntries((await cart()).lines.map((it) => [it.productId, it.quantity])),
    /** For the cart as it was at first, as a checkout tab would that has stayed open. */
    pay: (card?: string, idempotencyKey = randomUUID()) =>
      customer.mutate("checkout.pay", {
        ...{ idempotencyKey, cartId, expectedTotal, email: "buyer@example.com" },
        confirmationToken: backend.simulator.createToken(card),
      }),
  };
}

async function setUp(saved: Record<string, number>, asGuest: Record<string, number>) {
  const backend = await backendForTest();
  // The guest's cart is the older, and still the one that keeps its id.
  const phone = await browserWith(backend, asGuest);
  const laptop = await browserWith(backend, saved);
  const email = await signUp(laptop.customer);
  const charged = () => backend.simulator.charges().map((it) => it.amount);
  return { backend, laptop, phone, email, charged };
}

test("signing in gives both carts' lines on every device, with the larger quantity of a shared one", async () => {
  const { laptop, phone, email } = await setUp(
    { "field-guide": 999, "icon-set": 1 },
    { "field-guide": 2, "stoneware-mug": 3 },
  );
  await signIn(phone.customer, email);
  const both = { "field-guide": 999, "icon-set": 1, "stoneware-mug": 3 };
  expect([await laptop.contents(), await phone.contents()]).toEqual([both, both]);
  expect((await laptop.cart()).id).toBe(phone.cartId);

  await phone.customer.mutate("cart.removeItem", { productId: "icon-set" });
  expect(await laptop.contents()).toEqual({ "field-guide": 999, "stoneware-mug": 3 });
});

test("an emptied guest cart leaves the saved one as it was", async () => {
  const { laptop, phone, email } = await setUp({ "icon-set": 2 }, { "field-guide": 1 });
  await phone.customer.mutate("cart.removeItem", { productId: "field-guide" });
  await signIn(phone.customer, email);
  expect([await phone.contents(), (await phone.cart()).id]).toEqual([
    { "icon-set": 2 },
    laptop.cartId,
  ]);
});

test("checkout tabs that hold either cart from before the merge cannot buy a line twice", async () => {
  const { laptop, phone, email, charged } = await setUp({ "field-guide": 1 }, { "field-guide": 1 });
  await signIn(phone.customer, email);
  await phone.cart();
  const { paymentId } = (await phone.pay()).data;
  expect((await laptop.pay()).status).toBe(412);
  expect((await phone.pay()).data.paymentId).toBe(paymentId);
  expect([charged(), await laptop.contents()]).toEqual([[1900], {}]);
});

test.each(["phone", "laptop"])(
  "a cart that is frozen on the %s is merged only once its payment has failed",
  async (device) => {
    const shop = await setUp({ "icon-set": 1 }, { "field-guide": 1 });
    const [payer, idempotencyKey] = [shop[device], randomUUID()];
    const frozen = await payer.contents();
    await payer.pay(cards.challenge, idempotencyKey);
    await signIn(shop.phone.customer, shop.email);
    expect([await shop.phone.contents(), await shop.laptop.contents()]).toEqual([frozen, frozen]);

    await payer.customer.mutate("payments.abandon", { idempotencyKey });
    expect(await payer.contents()).toEqual({ "field-guide": 1, "icon-set": 1 });
  },
);

test("a paid guest cart brings nothing back, and takes what it bought off the saved one", async () => {
  const { phone, email, charged } = await setUp(
    { "field-guide": 1, "icon-set": 1 },
    { "field-guide": 1 },
  );
  const { paymentId } = (await phone.pay()).data;
  await signIn(phone.customer, email);
  expect(await phone.contents()).toEqual({ "icon-set": 1 });
  expect([(await phone.pay()).data.paymentId, charged()]).toEqual([paymentId, [1900]]);
});

test("what the account bought before the sign-in stays in the guest's cart", async () => {
  const { laptop, phone, email } = await setUp({ "field-guide": 1 }, { "field-guide": 1 });
  await laptop.pay();
  await signIn(phone.customer, email);
  expect(await phone.contents()).toEqual({ "field-guide": 1 });
});

test("sign-ins and reads that race end with one cart of every line", async () => {
  const { backend, laptop, phone, email } = await setUp({ "icon-set": 1 }, { "field-guide": 2 });
  const tablet = await browserWith(backend, { "stoneware-mug": 3 });
  await Promise.all(
    [phone, tablet].map(async ({ customer, cart }) => {
      await signIn(customer, email);
      await Promise.all([cart(), laptop.cart(), cart()]);
    }),
  );
  expect(await laptop.contents()).toEqual({ "icon-set": 1, "field-guide": 2, "stoneware-mug": 3 });
  expect(await backend.sql`select from carts where replaced_at is null`).toHaveLength(1);
});

test("a payment that races the merge buys its own lines or nothing", async () => {
  const { laptop, phone, email, charged } = await setUp({ "icon-set": 1 }, { "field-guide": 1 });
  await signIn(phone.customer, email);
  const [paid] = await Promise.all([laptop.pay(), phone.cart()]);
  expect([charged(), await phone.contents()]).toEqual(
    paid.data ? [[2400], { "field-guide": 1 }] : [[], { "field-guide": 1, "icon-set": 1 }],
  );
});

test("carts that an earlier version left hidden come back, and lines that do not fit wait for room", async () => {
  const { backend, laptop, phone } = await setUp(
    { "icon-set": 1 },
    { "field-guide": 1, "stoneware-mug": 1 },
  );
  await backend.sql`insert into products (id, name, price) select 'extra-' || n, 'Extra', 100 from generate_series(1, 98) as n`;
  await backend.sql`insert into cart_items (cart_id, product_id, quantity) select ${laptop.cartId}::uuid, id, 1 from products where name = 'Extra'`;
  await backend.sql`update customers set user_id = (select id from users where not is_anonymous)
    where id = (select customer_id from carts where id = ${phone.cartId})`;
  const before = Object.keys(await laptop.contents());
  expect([before.length, before.includes("field-guide"), before.includes("stoneware-mug")]).toEqual(
    [100, true, false],
  );

  await laptop.customer.mutate("cart.removeItem", { productId: "extra-1" });
  expect(await laptop.contents()).toMatchObject({ "stoneware-mug": 1 });
});
