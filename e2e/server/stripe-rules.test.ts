import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { MAX_PRICE } from "@/lib/money";
import { readSettings } from "@/server/runtime/settings";
import { EVENT_TYPES } from "@/server/stripe/event";
import { PERMISSIONS } from "@/server/stripe/gateway";
import { consoleForTest } from "../support/console";
import { atCheckout, cards } from "../support/fixtures";

const manual = readFileSync("docs/going-live.md", "utf8");
const permissions = [...new Set(Object.values(PERMISSIONS))];

async function setUp() {
  const shop = await consoleForTest();
  const { backend, read } = shop;
  return {
    ...shop,
    alarms: async () => (await read("attention")).alarms,
    alarmMails: async () =>
      (await backend.sql`select from mails where subject like 'Needs attention%'`).length,
  };
}

describe("a refusal by Stripe", () => {
  test.each([
    ["confirm_intent", "bad_parameter", "parameter_unknown: example"],
    ["confirm_intent", "unauthorized", "refuses STRIPE_SECRET_KEY"],
    ["create_intent", "bad_parameter", "parameter_unknown: example"],
  ])("of %s as %s is one alarm, and another once that is dealt with", async (on, effect, cause) => {
    const { backend, simulator, staff, buy, alarms, alarmMails } = await setUp();
    simulator.addFault({ on, effect, times: Infinity });
    await Promise.all([buy(), buy(), buy()]);
    const raised = await alarms();
    expect(raised).toMatchObject([
      { kind: "stripe_refused", message: expect.stringContaining(cause) },
    ]);
    expect(await alarmMails()).toBe(1);
    expect(backend.logs().match(/Stripe refused a call/g)).toHaveLength(3);

    await staff.mutate("admin.resolveAlarm", raised[0]);
    expect(await alarms()).toEqual([]);
    await Promise.all([buy(), buy()]);
    expect([(await alarms()).length, await alarmMails()]).toEqual([1, 2]);
    expect(simulator.charges()).toEqual([]);
  });

  test("is no alarm for a card, a made-up token or Stripe's own error", async () => {
    const { simulator, buy, alarms } = await setUp();
    await buy({ card: cards.declined });
    await buy({ changes: { confirmationToken: "ctoken_made_up" } });
    simulator.addFault({ on: "confirm_intent", effect: "stored_500" });
    await buy();
    expect(simulator.intents().map((it) => it.status)).toEqual(Array(3).fill("canceled"));
    expect(await alarms()).toEqual([]);
  });

  test("of a revoked key is one alarm for all pending payments, which then go on", async () => {
    const { backend, simulator, buy, alarms } = await setUp();
    const open = [await buy({ card: cards.challenge }), await buy({ card: cards.challenge })];
    for (const { id } of simulator.intents()) simulator.completeChallenge(id, "pass");
    simulator.addFault({ on: "*", effect: "unauthorized", times: Infinity });
    for (const { pay } of open) expect((await pay()).data.status).toBe("pending");
    expect(await alarms()).toMatchObject([{ subject: "key" }]);
    simulator.clearFaults();
    await backend.passTime(60_000);
    for (const { pay } of open) expect((await pay()).data.status).toBe("succeeded");
  });

  test("to show a token leaves its payment open, and names the permission", async () => {
    const { backend, simulator, alarms } = await setUp();
    const { pay } = await atCheckout(backend);
    const payWithUnknownToken = () => pay({ confirmationToken: "ctoken_unknown" });
    simulator.restrictKey(permissions.filter((it) => it !== "confirmation_token_read"));
    expect((await payWithUnknownToken()).data.status).toBe("pending");
    expect(await alarms()).toMatchObject([{ subject: "confirmation_token_read" }]);
    simulator.restrictKey(permissions);
    expect((await payWithUnknownToken()).error.data.reason).toBe("token_invalid");
  });
});

describe("a restricted key", () => {
  test("can make each call with the permission that is listed for it, and not without", async () => {
    const { backend, simulator } = await setUp();
    const params = { create: { amount: 500, currency: "usd" }, confirm: {} };
    const inputs = {
      createIntent: ["id", params],
      confirmIntent: ["id", "pi_x", params],
      cancelIntent: ["id", "pi_x"],
      createRefund: ["id", "pi_x", 1],
      listEvents: [0],
    };
    const send = (call) => backend.services.stripe[call](...(inputs[call] ?? ["x"]));
    for (const [call, permission] of Object.entries(PERMISSIONS)) {
      simulator.restrictKey([permission]);
      await send(call);
      simulator.restrictKey(permissions.filter((it) => it !== permission));
      await send(call);
      const statuses = simulator.requests().map((it) => it.status === 403);
      expect(statuses.slice(-2), call).toEqual([false, true]);
    }
  });

  test("has its permissions in the manual", () => {
    expect(manual.match(/(?<=`)\w+_(read|write)(?=`)/g).sort()).toEqual(permissions.toSorted());
  });

  test("from a CLI sandbox is a test key", () => {
    const keys = { STRIPE_SECRET_KEY: "rkcs_test_x", STRIPE_PUBLISHABLE_KEY: "pk_test_x" };
    expect(readSettings(keys)).toMatchObject(keys);
    expect(() => readSettings({ ...keys, STRIPE_PUBLISHABLE_KEY: "pk_live_x" })).toThrow("both");
    expect(() => readSettings({ ...keys, STRIPE_SECRET_KEY: "rkcs_live_x" })).toThrow("must start");
  });
});

test("the manual names the events for `stripe listen`, and every one for the endpoint", () => {
  expect(manual).toMatch(/^stripe listen --all-snapshot --forward-to /m);
  expect(EVENT_TYPES.filter((type) => !manual.includes(`\`${type}\``))).toEqual([]);
});

describe("amounts", () => {
  test("a price of twelve digits is saved, paid and refunded, and one of thirteen refused", async () => {
    const { backend, simulator, staff, buy, refund } = await setUp();
    await backend.sql`update shop_settings set currency = 'idr'`;
    const products = (await staff.query("manage.products")).data;
    const product = products.find((it) => it.id === "field-guide");
    const save = (price) =>
      staff.mutate("manage.saveProduct", { ...product, stockSeen: null, currency: "idr", price });
    expect([(await save(1e12)).status, (await save(999_999_999_999)).status]).toEqual([400, 200]);
    await refund((await buy()).paymentId, 999_999_999_998);
    expect(simulator.charges()).toMatchObject([{ amount: 999_999_999_999, currency: "idr" }]);
    expect(simulator.refunds()).toMatchObject([{ amount: 999_999_999_998 }]);
    expect(await backend.audit()).toEqual([]);
  });

  test("a cart whose sum is past 2^53 opens, and cannot be paid even with a discount", async () => {
    const { backend } = await setUp();
    const { customer, pay, input } = await atCheckout(backend);
    await backend.sql`insert into products (id, name, price)
      select 'dear-' || n, 'Dear', ${MAX_PRICE} from generate_series(1, 10) n`;
    await backend.sql`insert into cart_items (cart_id, product_id, quantity)
      select ${input.cartId}, id, 999 from products where name = 'Dear'`;
    await backend.sql`update discount_codes set rate = 100000`;
    expect((await customer.query("cart.get")).status).toBe(200);
    const { error } = await pay({ discountCode: "WELCOME10", expectedTotal: 0 });
    expect(error.data.reason).toBe("total_too_large");
  });

  test("a shop in leva opens, is told of refusals, and can change to euros but not back", async () => {
    const { backend, staff, buy, alarms } = await setUp();
    await backend.sql`update shop_settings set currency = 'bgn'`;
    async function save(fields) {
      const { version } = (await staff.query("shop.get")).data;
      return staff.mutate("manage.saveShop", { version, ...fields });
    }
    await buy();
    expect(await alarms()).toMatchObject([{ message: expect.stringContaining("currency") }]);
    expect((await save({ name: "Магазин", currency: "bgn" })).status).toBe(200);
    expect((await save({ currency: "eur", exchangeRate: 0.51129 })).data.currency).toBe("eur");
    const { error } = await save({ currency: "bgn", exchangeRate: 1.95583 });
    expect(error.data.reason).toBe("currency_retired");
  });
});
