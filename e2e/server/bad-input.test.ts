import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { appSecret } from "../support/app-server";
import { hasPostgres } from "../support/database";
import { atCheckout, cards, checkoutForTest } from "../support/fixtures";
import { startShop } from "../support/shop";

describe("on the production build", () => {
  let shop;
  beforeAll(async () => {
    shop = await startShop({ env: { RECONCILER: "off" } });
  });
  afterAll(() => shop.close());

  /** Sends something bad, and checks that the cart, the orders and Stripe are as they were. */
  async function refusalOf(send, purchase) {
    const checkout = await atCheckout(shop, purchase);
    const { customer, simulator, orders } = checkout;
    const state = async () => [
      (await customer.query("cart.get")).text,
      (await customer.query("catalog.list")).text,
      await orders(),
      simulator.requests().length,
    ];
    const before = await state();
    const { status, error } = await send(checkout);
    expect(await state()).toEqual(before);
    return `${status} ${error.message}`;
  }

  test.each([
    [{ idempotencyKey: "no spaces" }, /^400 idempotencyKey must be/],
    [{ cartId: "1 or 1=1" }, /^400 cartId/],
    [{ expectedTotal: 19.5 }, /^400 expectedTotal/],
    [{ expectedTotal: 1800 }, /^412 The total has changed to \$19.00/],
    [{ email: "customer@example" }, /^400 Enter an email/],
    [{ email: "a@example.com\r\nBcc: b@example.com" }, /^400 Enter an email/],
    [{ email: "a\0@example.com" }, /^400 Enter an email/],
    [{ confirmationToken: "../charges" }, /^400 .*ConfirmationToken/],
    [{ savedMethodId: "pm_1" }, /^400 .*A saved method goes without/],
    [{ confirmationToken: undefined, savedMethodId: "../customers" }, /^400 .*saved method/],
    [{ savesMethod: true }, /^412 Sign in to save/],
    [{ amount: 1 }, /^400 .*amount/],
    [{ email: "x".repeat(64_000) }, /^413 The request body is over 64 kB/],
  ])("checkout.pay, case %#", async (changes, expected) => {
    expect(await refusalOf(({ pay }) => pay(changes))).toMatch(expected);
  });

  test.each([0, -1, 1.5, 1000, "2", null])("a quantity of %j", async (quantity) => {
    const input = { productId: "field-guide", quantity };
    expect(await refusalOf(({ customer }) => customer.mutate("cart.setItem", input))).toBe(
      "400 The quantity must be a whole number from 1 to 999.",
    );
  });

  test("another customer's cart", async () => {
    const owner = await atCheckout(shop);
    const { cartId } = owner.input;
    expect(await refusalOf(({ pay }) => pay({ cartId }))).toBe("404 That cart was not found.");
    expect((await owner.pay()).data.status).toBe("succeeded");
    expect(await refusalOf(({ pay }) => pay({ cartId }))).toBe("404 That cart was not found.");
  });

  test("more than is in stock", async () => {
    const purchase = { productId: "numbered-print", quantity: 4 };
    expect(await refusalOf(({ pay }) => pay(), purchase)).toMatch(/^412 There is not enough/);
  });

  test.each([
    ["content-type", "text/plain", 415],
    ["content-type", "multipart/form-data; boundary=x", 415],
    ["content-type", "application/octet-stream", 415],
    ["origin", "https://elsewhere.example", 403],
    ["origin", "null", 403],
  ])("%s: %s", async (name, value, status) => {
    const refusal = await refusalOf(({ pay }) => pay({}, { headers: { [name]: value } }));
    expect(refusal).toMatch(new RegExp(`^${status} .*${name}`, "i"));
  });

  test("no cookie, a forged cookie, or a batch", async () => {
    for (const cookie of ["", "payonce.session_token=forged.signature"]) {
      expect(await refusalOf(({ pay }) => pay({}, { headers: { cookie } }))).toMatch(/^401/);
    }
    const batch = ({ customer, input }) => customer.mutate("checkout.pay?batch=1", { 0: input });
    expect(await refusalOf(batch)).toMatch(/^400 Mutations cannot be batched/);
  });

  test.each([
    ["broken JSON", "{", 400],
    ["an unknown product", '{"productId":"nothing","quantity":1}', 404],
    ["deep nesting", `{"productId":${"[".repeat(30_000)}${"]".repeat(30_000)}}`, 400],
    ["a large body of no declared length", new Blob([" ".repeat(200_000)]).stream(), 413],
  ])("%s starts no guest", async (_, body, status) => {
    const headers = { "content-type": "application/json" };
    const init = { method: "POST", headers, body, duplex: "half" };
    const reply = await fetch(`${shop.url}/api/trpc/cart.setItem`, init);
    expect([reply.status, reply.headers.getSetCookie()]).toEqual([status, []]);
  });

  test("the shop's own Origin, and an email as people type it, are accepted", async () => {
    const { customer, pay } = await atCheckout(shop);
    const paid = await pay({ email: " Zoë+Shop@Example.COM " }, { headers: { origin: shop.url } });
    const order = await customer.query("orders.get", { orderId: paid.data.orderId });
    expect(order.data.email).toBe("zoë+shop@example.com");
  });

  test("a webhook over 1,000 kB", async () => {
    const init = { method: "POST", body: " ".repeat(1_000_001) };
    expect((await fetch(`${shop.url}/api/webhooks/stripe`, init)).status).toBe(413);
  });

  test("the simulator's page and routes do not exist, and nothing links to them", async () => {
    const post = { method: "POST", headers: { "content-type": "application/json" }, body: "{}" };
    const replies = await Promise.all([
      fetch(`${shop.url}/simulator`),
      fetch(`${shop.url}/api/simulator/lab`),
      fetch(`${shop.url}/api/simulator/lab`, post),
      fetch(`${shop.url}/api/simulator/v1/confirmation_tokens`, post),
    ]);
    expect(replies.map((reply) => reply.status)).toEqual([404, 404, 404, 404]);

    const { customer } = await atCheckout(shop);
    const page = await fetch(`${shop.url}/checkout`, { headers: { cookie: customer.cookie() } });
    const html = await page.text();
    expect(html).toContain("Pay $19.00");
    expect(html).not.toContain("/simulator");
  });

  test.skipIf(!hasPostgres)("a 500 shows no SQL, and the logs hold no secrets", async () => {
    const { clientSecret } = (await (await atCheckout(shop, { card: cards.challenge })).pay()).data;
    await (await atCheckout(shop, { card: cards.declined })).pay();
    const { customer, simulator, input, pay } = await atCheckout(shop);
    await shop.sql`alter table orders rename to orders_away`;
    const failed = await pay();
    const page = await fetch(`${shop.url}/orders`, { headers: { cookie: customer.cookie() } });
    const html = await page.text();
    await shop.sql`alter table orders_away rename to orders`;

    expect([failed.status, failed.error.message]).toEqual([
      500,
      "Something went wrong on our side.",
    ]);
    expect(failed.text + html).not.toMatch(/insert into|does not exist|customer_id/i);
    const logs = shop.servers[0].logs;
    await expect.poll(logs).toContain("does not exist");
    const secrets = [
      appSecret,
      simulator.secretKey,
      simulator.webhookSecret,
      new URL(shop.databaseUrl).password,
    ];
    const personal = [
      clientSecret,
      input.email,
      input.confirmationToken,
      customer.cookie().match(/=(\w+)/)[1],
    ];
    for (const secret of [...secrets, ...personal].filter(Boolean))
      expect(logs()).not.toContain(secret);
    expect((await pay()).data.status).toBe("succeeded");
  });
});

test.each([
  [2000, 1900, "The total has changed to $20.00."],
  [49, 49, "A payment must be at least $0.50."],
  [1e12, 1e12, "A payment can be at most $9,999,999,999.99."],
])(
  "a price that becomes %i is refused before Stripe is called",
  async (price, expectedTotal, message) => {
    const { backend, simulator, pay, orders } = await checkoutForTest();
    await backend.sql`update products set price = ${price}`;
    const { status, error } = await pay({ expectedTotal });
    expect([status, error.message]).toEqual([412, `${message} You have not been charged.`]);
    expect([simulator.requests(), await orders()]).toEqual([[], []]);
  },
);

test("an emptied cart cannot be paid", async () => {
  const { customer, pay } = await checkoutForTest();
  await customer.mutate("cart.removeItem", { productId: "field-guide" });
  expect((await pay({ expectedTotal: 0 })).error.data.reason).toBe("cart_empty");
});
