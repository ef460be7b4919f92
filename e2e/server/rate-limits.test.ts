import { expect, test } from "vitest";
import { clientHashOf } from "@/server/auth/rate-limit";
import { hasPostgres } from "../support/database";
import { atCheckout, backendForTest, cards, inParallel } from "../support/fixtures";

const from = (address) => ({ headers: { "x-forwarded-for": address } });
const item = { productId: "field-guide", quantity: 1 };

test.skipIf(!hasPostgres)(
  "starting guests is limited for an address, across instances",
  async () => {
    const backend = await backendForTest({ env: { RATE_LIMIT_GUESTS_PER_HOUR: "5" } });
    const urls = [backend.url, (await backend.addInstance()).url];
    const customers = Array.from({ length: 20 }, backend.customer);
    const replies = await inParallel(20, (index) =>
      customers[index].mutate("cart.setItem", item, { url: urls[index % 2], ...from("192.0.2.1") }),
    );
    const refused = replies.filter((it) => it.status === 429);
    expect([refused.length, (await backend.sql`select from users`).length]).toEqual([15, 5]);
    expect(Number(refused[0].headers.get("retry-after"))).toBeGreaterThan(3_000);
    expect(refused[0].error.message).toMatch(/Too many new visitors.*Try again in 60 minutes/);

    const admitted = customers[replies.findIndex((it) => it.status === 200)];
    expect((await admitted.mutate("cart.setItem", item, from("192.0.2.1"))).status).toBe(200);
    expect((await backend.customer().mutate("cart.setItem", item, from("192.0.2.2"))).status).toBe(
      200,
    );
  },
);

test("a customer's failed payments are limited for an hour, but never a known key's retry", async () => {
  const backend = await backendForTest({ env: { RATE_LIMIT_FAILURES_PER_CUSTOMER_PER_HOUR: "2" } });
  const { simulator, pay } = await atCheckout(backend, { card: cards.declined });
  const withCard = (card) => ({
    idempotencyKey: crypto.randomUUID(),
    confirmationToken: simulator.createToken(card),
  });
  const first = await pay();
  simulator.addFault({ on: "confirm_intent", effect: "stored_500" });
  expect((await pay(withCard())).error.data.reason).toBe("provider_error");
  expect((await pay(withCard(cards.declined))).status).toBe(402);

  const limited = await pay(withCard());
  expect([limited.status, limited.error.data.final]).toEqual([429, undefined]);
  expect(Number(limited.headers.get("retry-after"))).toBeGreaterThan(3_000);
  expect(simulator.intents()).toHaveLength(3);
  await backend.sql`delete from idempotency_keys`;
  expect((await pay()).text).toBe(first.text);

  await backend.passTime(3_601_000);
  expect((await pay(withCard())).data.status).toBe("succeeded");
});

test.skipIf(!hasPostgres)(
  "an address's failures are limited across guests and instances",
  async () => {
    const backend = await backendForTest({
      env: { RATE_LIMIT_FAILURES_PER_ADDRESS_PER_HOUR: "3" },
    });
    const urls = [backend.url, (await backend.addInstance()).url];
    const midChallenge = await atCheckout(backend, { card: cards.challenge });
    await midChallenge.pay({}, from("192.0.2.1"));

    const statuses = [];
    for (let index = 0; index < 5; index++) {
      const { pay } = await atCheckout(backend, { card: cards.declined });
      statuses.push(
        (await pay({}, { url: urls[index % 2], ...from(`198.51.100.${index}, 192.0.2.1`) })).status,
      );
    }
    expect(statuses).toEqual([402, 402, 402, 429, 429]);

    backend.simulator.completeChallenge(backend.simulator.intents()[0].id, "pass");
    expect((await midChallenge.pay({}, from("192.0.2.1"))).data.status).toBe("succeeded");
    expect((await (await atCheckout(backend)).pay({}, from("192.0.2.2"))).status).toBe(200);
  },
);

test("past the limit on unknown codes, a right code is refused too, but never a retry", async () => {
  const backend = await backendForTest();
  const guesser = from("192.0.2.1");
  const withCode = { discountCode: "WELCOME10", expectedTotal: 1710 };
  const paying = await atCheckout(backend, { card: cards.challenge });
  const { customer, input, pay } = await atCheckout(backend);
  const quote = (discountCode, options = guesser) =>
    customer.mutate("checkout.quote", { cartId: input.cartId, discountCode }, options);
  await paying.pay(withCode, guesser);
  await quote("WELCOME10");
  await quote("GUESS1");
  await pay({ idempotencyKey: "guess", discountCode: "GUESS2" }, guesser);
  expect(await backend.sql`select points from rate_limits where key like 'codes:%'`).toEqual([
    { points: 2 },
  ]);

  await backend.sql`update rate_limits set points = 999 where key like 'codes:%'`;
  expect([(await quote("WELCOME10")).status, (await quote("GUESS3")).status]).toEqual([200, 200]);
  const [right, wrong] = [await quote("WELCOME10"), await quote("GUESS4")];
  expect([right.status, right.error.message]).toEqual([429, wrong.error.message]);
  expect((await pay(withCode, guesser)).status).toBe(429);

  expect((await paying.pay(withCode, guesser)).data.status).toBe("requires_action");
  expect((await quote(undefined)).status).toBe(200);
  expect((await quote("WELCOME10", from("192.0.2.2"))).data.total).toBe(1710);
});

test.each([
  [1, "192.0.2.1", "198.51.100.7, 192.0.2.1", true],
  [1, "192.0.2.1:1000", "::ffff:192.0.2.1", true],
  [1, "2001:db8:0:1::1", "[2001:DB8:0:1:ffff::2]:443", true],
  [1, "2001:db8:0:1::1", "2001:db8:0:2::1", false],
  [2, "192.0.2.1, 203.0.113.1", "198.51.100.7, 192.0.2.1, 203.0.113.2", true],
  [2, "192.0.2.1, 203.0.113.1", "192.0.2.2, 203.0.113.1", false],
])("behind %i proxies, %s and %s are one client: %s", (trustedProxies, one, other, isSame) => {
  const hash = (value) =>
    clientHashOf(new Headers(from(value).headers), { appSecret: "s", limits: { trustedProxies } });
  expect(hash(one) === hash(other)).toBe(isSame);
});
