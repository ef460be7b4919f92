import { sql } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { hasPostgres } from "../support/database";
import { atCheckout, backendForTest, cards, withWallet } from "../support/fixtures";

const MUG = { productId: "stoneware-mug" };
const address = {
  country: "US",
  region: "CA",
  name: "Test Buyer",
  line1: "1 Test Street",
  city: "Testville",
  postalCode: "90001",
};

async function setUp(purchase) {
  const backend = await backendForTest();
  const staff = await backend.staff();
  const manage = (what, input) =>
    staff.mutate(`manage.${what}`, { version: 0, currency: "usd", ...input });

  async function editProduct(id, changes) {
    const product = (await staff.query("manage.products")).data.find((it) => it.id === id);
    return manage("saveProduct", { ...product, stockSeen: product.stock, ...changes });
  }
  const editShop = async (changes) =>
    manage("saveShop", { ...(await staff.query("shop.get")).data, ...changes });
  const addCode = (code) =>
    manage("saveDiscountCode", {
      rate: null,
      amount: null,
      expiresAt: null,
      useLimit: null,
      isArchived: false,
      ...code,
    });

  async function buyer(item) {
    const checkout = await atCheckout(backend, item);
    const { customer, input, pay } = checkout;
    const quote = async (choices) =>
      (await customer.mutate("checkout.quote", { cartId: input.cartId, ...choices })).data;
    /** Pays what the page would be showing. */
    const payQuote = async (choices, more) =>
      pay({
        idempotencyKey: crypto.randomUUID(),
        ...choices,
        expectedTotal: (await quote(choices)).total,
        ...more,
      });
    const order = async ({ orderId }) => (await customer.query("orders.get", { orderId })).data;
    return { ...checkout, quote, payQuote, order };
  }
  const charged = () =>
    backend.simulator.charges().map(({ amount, currency }) => `${amount} ${currency}`);
  return {
    backend,
    staff,
    manage,
    editProduct,
    editShop,
    addCode,
    buyer,
    charged,
    ...(await buyer(purchase)),
  };
}

describe("shipping and tax", () => {
  test("what is quoted is what is charged, kept and mailed", async () => {
    const { backend, quote, payQuote, order, charged } = await setUp({ ...MUG, quantity: 2 });
    const choices = { address, discountCode: " welcome 10" };
    const totals = { subtotal: 5600, discount: 560, shipping: 600, tax: 409, total: 6049 };
    expect(await quote(choices)).toMatchObject({
      ...totals,
      problems: {},
      shippingOptions: [{ cost: 600 }, { cost: 1800 }],
    });
    expect(await order((await payQuote(choices)).data)).toMatchObject({
      ...totals,
      address,
      discountCode: "WELCOME10",
    });
    expect([charged(), await backend.audit()]).toEqual([["6049 usd"], []]);
    const [{ body }] = await backend.sql`select body from mails where order_id is not null`;
    expect(body).toContain(
      "Discount (WELCOME10): -$5.60\nShipping (Standard): $6.00\nTax: $4.09\nTotal: $60.49",
    );
  });

  test.each([
    [{ country: " us", region: " new  YORK " }, 600, 302],
    [{ country: "US", region: "N.Y." }, 600, 302],
    [{ country: "US", region: "Oregon" }, 600, 0],
    [{ country: "DE" }, 1400, 798],
    [{ country: "JP", region: "東京都" }, 1400, 0],
  ])("to %j, shipping is %i and tax %i", async (place, shipping, tax) => {
    const { quote } = await setUp(MUG);
    const quoted = await quote({ address: place });
    expect([quoted.shipping, quoted.tax, quoted.problems]).toEqual([shipping, tax, {}]);
  });

  test("an address that cannot be used is refused beside its field, before Stripe is called", async () => {
    const { staff, manage, simulator, payQuote } = await setUp(MUG);
    const abroad = (await staff.query("manage.terms")).data.shippingRates.find((it) => !it.country);
    await manage("removeShippingRate", abroad);
    const cases = [
      [{}, "address.country"],
      [{ address: { ...address, country: "FR" } }, "address.country"],
      [{ address: { ...address, region: "Calif" } }, "address.region"],
      [{ address: { ...address, postalCode: " " } }, "address.postalCode"],
      [{ address: { ...address, name: undefined } }, "address.name"],
      [{ address, shippingRateId: abroad.id }, "shippingRateId"],
    ];
    for (const [choices, field] of cases) {
      expect(Object.keys((await payQuote(choices)).error.data.fieldErrors)).toEqual([field]);
    }
    for (const name of ["a\nb", "a\0", "\ud800", "n".repeat(201)]) {
      expect((await payQuote({}, { address: { ...address, name } })).status).toBe(400);
    }
    expect(simulator.requests()).toEqual([]);
  });

  test("a tax on downloads makes the checkout ask for a country, and can be included in the price", async () => {
    const { manage, editShop, quote, payQuote } = await setUp();
    expect((await quote()).needs).toBe("nothing");
    await manage("saveTaxRate", {
      country: "fr",
      region: "",
      rate: 20_000,
      appliesToDownloads: true,
    });
    expect([(await quote()).needs, (await payQuote({})).status]).toEqual(["country", 412]);
    expect(await quote({ address: { country: "FR" } })).toMatchObject({ tax: 380, total: 2280 });
    await editShop({ pricesIncludeTax: true });
    expect(await quote({ address: { country: "FR" } })).toMatchObject({ tax: 317, total: 1900 });
  });

  test("a region that spares downloads is asked for, and is known by either of its names", async () => {
    const { manage, quote } = await setUp();
    const spain = { country: "ES", region: "", rate: 21_000, appliesToDownloads: true };
    await manage("saveTaxRate", spain);
    await manage("saveTaxRate", { ...spain, region: "las palmas", appliesToDownloads: false });
    const to = (region) => quote({ address: { country: "ES", region } });
    expect(Object.keys((await to()).problems)).toEqual(["address.region"]);
    expect([await to("Las Palmas"), await to("València")]).toMatchObject([
      { tax: 0 },
      { tax: 399 },
    ]);
    expect((await to("Navarra")).problems).toEqual({});
    await manage("removeTaxRate", { country: "ES", region: "Las Palmas" });
    expect((await to()).problems).toEqual({});
  });

  test("names in any script reach the order and its mail as they were typed", async () => {
    const { backend, payQuote, order } = await setUp(MUG);
    const typed = {
      country: "HK",
      name: "<i>陳 مريم</i> 👩‍🎨",
      line1: "=1+1, 'Łąka'",
      city: "九龍",
    };
    expect((await order((await payQuote({ address: typed })).data)).address).toEqual(typed);
    const [{ body }] = await backend.sql`select body from mails where order_id is not null`;
    expect(body).toContain(`${typed.name}\n${typed.line1}\n${typed.city}\n`);
  });
});

describe("a discount code", () => {
  test("says why it cannot be used", async () => {
    const { addCode, quote, payQuote } = await setUp();
    await addCode({ code: "old", amount: 100, expiresAt: "2020-01-01T00:00:00Z" });
    await addCode({ code: "gone", amount: 100, isArchived: true });
    const problemOf = async (discountCode) => (await quote({ discountCode })).problems.discountCode;
    expect([await problemOf("Old"), await problemOf("gone"), await problemOf(" ")]).toEqual([
      "That code has expired.",
      "We don't know that code.",
      undefined,
    ]);
    expect((await payQuote({ discountCode: "old" })).error.data.reason).toBe("code_unusable");
  });

  test("with a limit is held by the payment, and freed when that fails", async () => {
    const { backend, addCode, buyer, payQuote, customer, charged } = await setUp({
      card: cards.challenge,
    });
    await addCode({ code: "ONCE", amount: 400, useLimit: 1 });
    const withCode = { discountCode: "once" };
    await payQuote(withCode, { idempotencyKey: "held" });
    const other = await buyer();
    expect((await other.payQuote(withCode)).error.message).toContain("used up");
    await customer.mutate("payments.abandon", { idempotencyKey: "held" });
    await other.payQuote(withCode);
    expect([charged(), await backend.audit()]).toEqual([["1500 usd"], []]);
  });

  test("that makes the total zero completes without Stripe, and still gives the download", async () => {
    const { addCode, simulator, payQuote, order } = await setUp();
    await addCode({ code: "FREE", rate: 100_000 });
    const { data } = await payQuote({ discountCode: "free" }, { confirmationToken: undefined });
    expect(await order(data)).toMatchObject({
      status: "paid",
      total: 0,
      downloads: [{ productId: "field-guide" }],
    });
    expect(simulator.requests()).toEqual([]);
  });
});

describe("the shop's currency", () => {
  // One mug at $28.00 and $14.00 of shipping, converted at this rate, plus 19% of tax.
  test.each([
    ["usd", undefined, 4998, "$49.98"],
    ["jpy", 150, 7497, "¥7,497"],
    ["kwd", 0.307, 15_350, "KWD 15.350"],
    ["isk", 137.77, 688_700, "ISK 6,887"],
    ["huf", 355.5, 1_776_789, "HUF 17,767.89"],
  ])(
    "in %s, the amount on the wire is right, not only on the page",
    async (currency, exchangeRate, amount, shown) => {
      const { backend, staff, editShop, payQuote, calls } = await setUp(MUG);
      await editShop({ currency, exchangeRate });
      const { paymentId } = (await payQuote({ address: { ...address, country: "DE" } })).data;
      expect(calls("create_intent")[0].params).toMatchObject({ amount: String(amount), currency });
      const [{ body }] = await backend.sql`select body from mails where order_id is not null`;
      expect(body.replace(/\u00a0/g, " ")).toContain(`Total: ${shown}`);
      const odd = await staff.mutate("refunds.create", {
        idempotencyKey: "odd",
        paymentId,
        amount: 101,
      });
      expect(odd.status).toBe(["kwd", "isk"].includes(currency) ? 412 : 200);
    },
  );

  test.skipIf(!hasPostgres)(
    "that changes in the middle of pricing charges no old number in the new one",
    async () => {
      const { backend, editShop, editProduct, pay, charged } = await setUp();
      let paying;
      await backend.services.db.transaction(async (blocker) => {
        await blocker.execute(sql`lock table cart_items`);
        paying = pay({ expectedTotal: 285_000 });
        const waiting = () =>
          backend.sql`select from pg_locks where relation = 'cart_items'::regclass and not granted`;
        await expect.poll(waiting).toHaveLength(1);
        await editShop({ currency: "jpy", exchangeRate: 15_000 });
      });
      expect([(await paying).error.data.reason, charged()]).toEqual(["shop_changed", []]);
      expect((await editProduct("field-guide", { version: 1, currency: "jpy" })).status).toBe(412);
    },
  );

  test("changes only with a rate, and never under a customer, an order or a wallet", async () => {
    const { backend, editShop, editProduct, pay } = await setUp();
    const saver = await withWallet(backend, 5000);
    expect((await editShop({ currency: "eur" })).error.data.reason).toBe("rate_needed");
    await backend.sql`update products set price = price * 1000`;
    expect((await editShop({ currency: "idr", exchangeRate: 1e6 })).error.data.reason).toBe(
      "price_too_large",
    );
    await backend.sql`update products set price = price / 1000`;
    await editShop({ currency: "EUR", exchangeRate: 1 });

    expect((await pay({ expectedCurrency: "usd" })).error.message).toContain("changed to €19.00");
    expect((await editProduct("field-guide", { currency: "usd" })).error.data.reason).toBe(
      "currency_changed",
    );
    expect((await saver.pay({ credit: 100 })).error.data.reason).toBe("credit_short");
    expect((await saver.customer.query("wallet.get")).data).toMatchObject({
      balance: 0,
      otherBalances: [{ currency: "usd", balance: 5000 }],
    });
    expect(await saver.orders()).toMatchObject([{ currency: "usd" }]);
  });

  test.each([
    ["de-DE,de;q=0.9", "19,00 $"],
    ["not a tag!, fr;q=0.2", "19,00 $US"],
    ["*", "$19.00"],
  ])("is mailed in the locale of %j", async (language, shown) => {
    const { backend, pay } = await setUp();
    await pay({}, { headers: { "accept-language": language } });
    const [{ body }] = await backend.sql`select body from mails where order_id is not null`;
    expect(body.replace(/\u00a0/g, " ")).toContain(`Total: ${shown}`);
  });
});

describe("a product", () => {
  test("that changes during a payment changes nothing that is charged or shipped", async () => {
    const { simulator, editProduct, payQuote, order, charged } = await setUp(MUG);
    const create = simulator.hold({ on: "create_intent", at: "before" });
    const paying = payQuote({ address });
    await create.reached;
    const edit = {
      name: "Renamed",
      price: 100,
      requiresShipping: false,
      downloadUrl: "https://example.com/x",
      isArchived: true,
    };
    expect((await editProduct(MUG.productId, edit)).status).toBe(200);
    create.release();
    expect(await order((await paying).data)).toMatchObject({
      lines: [{ name: "Stoneware Mug", unitPrice: 2800 }],
      requiresShipping: true,
      downloads: [],
    });
    expect(charged()).toEqual(["3647 usd"]);
  });

  test("that is archived leaves the catalog, and cannot be bought from an older cart", async () => {
    const { customer, editProduct, pay } = await setUp();
    await editProduct("field-guide", { isArchived: true });
    expect((await customer.query("catalog.list")).text).not.toContain("field-guide");
    expect((await pay()).error.message).toContain("no longer sold");
  });

  test("shows its download link only to who has paid, and until it is wholly refunded", async () => {
    const { staff, customer, simulator, quote, pay, order } = await setUp({
      card: cards.challenge,
    });
    const { data } = await pay();
    const seen = [
      await order(data),
      await quote(),
      await customer.query("catalog.list"),
      await customer.query("cart.get"),
    ];
    expect(JSON.stringify(seen)).not.toContain(".zip");
    simulator.completeChallenge(simulator.intents()[0].id, "pass");
    await pay();
    expect((await order(data)).downloads).toMatchObject([
      { url: "https://example.com/field-guide.zip" },
    ]);
    await staff.mutate("refunds.create", {
      idempotencyKey: "all",
      paymentId: data.paymentId,
      amount: 1900,
    });
    expect((await order(data)).downloads).toEqual([]);
  });

  test("keeps its link for past buyers once it is shipped instead, but not after a chargeback", async () => {
    const { backend, simulator, editProduct, pay, order } = await setUp();
    const { data } = await pay();
    await editProduct("field-guide", { requiresShipping: true, downloadUrl: null });
    expect((await order(data)).downloads).toHaveLength(1);
    simulator.openDispute(simulator.intents()[0].id);
    await backend.reconcile();
    expect((await order(data)).downloads).toEqual([]);
  });

  test("keeps the sales that were made while its form was open, and refuses a stale form", async () => {
    const { backend, editProduct, pay, stock } = await setUp({ productId: "numbered-print" });
    await pay();
    await editProduct("numbered-print", { stockSeen: 3, stock: 10 });
    expect(await stock()).toBe(9);
    expect((await editProduct("numbered-print", { version: 1 })).error.data.reason).toBe(
      "edited_meanwhile",
    );
    await editProduct("numbered-print", { stock: null });
    await editProduct("numbered-print", { stock: 5 });
    expect([await stock(), await backend.audit()]).toEqual([5, []]);
  });

  test("is created once however often it is sent, and takes no link that runs code", async () => {
    const { manage, buyer } = await setUp();
    const poster = {
      id: "poster",
      name: " Poster ",
      description: "Two\nlines",
      price: 500,
      stock: 2,
      stockSeen: null,
      requiresShipping: false,
      isArchived: false,
    };
    const create = async (downloadUrl) =>
      (await manage("saveProduct", { ...poster, downloadUrl })).status;
    expect([await create("javascript:alert(1)"), await create(null)]).toEqual([400, 400]);
    expect([await create("https://example.com/p"), await create("https://example.com/p")]).toEqual([
      200, 412,
    ]);
    expect((await (await buyer({ productId: "poster" })).quote()).lines).toMatchObject([
      { name: "Poster", total: 500 },
    ]);
  });
});
