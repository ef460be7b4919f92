import { afterAll, beforeAll, expect, test } from "vitest";
import { publicProcedure, router } from "@/server/trpc/procedures";
import { appRouter } from "@/server/trpc/router";
import { examplesWith, startExampleShop } from "../guide/example-shop";
import { signUp } from "../support/accounts";
import { atCheckout, cards, withWallet } from "../support/fixtures";

const ROLES = ["stranger", "guest", "account", "staff"];

/**
 * Every procedure is held to the role that it declares, so a new one needs no entry. An entry pins
 * the lowest role, and gives an input that names another customer's things, with the status to expect.
 * Everything under `admin`, `manage` and `refunds` is for staff.
 */
const PINNED = {
  "account.get": ["stranger"],
  "account.customerId": ["stranger"],
  "account.startGuest": ["stranger"],
  "payments.onPage": ["stranger", () => ({ page: "/" })],
  "shop.get": ["stranger"],
  "shop.countries": ["stranger"],
  "checkout.quote": ["guest", ({ input }) => ({ cartId: input.cartId }), 404],
  "catalog.list": ["stranger"],
  "cart.get": ["stranger"],
  "cart.setItem": ["stranger", () => ({ productId: "field-guide", quantity: 7 })],
  "cart.removeItem": ["guest", () => ({ productId: "field-guide" })],
  "checkout.pay": ["guest", (victim) => victim.input, 404],
  "checkout.headStart": ["guest", ({ input: { confirmationToken, ...input } }) => input, 404],
  "cart.reorder": ["stranger", ({ orderId }) => ({ orderId, token: orderId }), 404],
  "payments.afterReturn": [
    "stranger",
    ({ paymentId }) => ({ token: `${paymentId}_${"0".repeat(32)}` }),
    404,
  ],
  "savedMethods.list": ["account"],
  "savedMethods.remove": ["account", ({ savedMethodId }) => ({ savedMethodId }), 404],
  "payments.resume": ["guest", ({ input }) => ({ idempotencyKey: input.idempotencyKey }), 404],
  "payments.abandon": ["guest", ({ input }) => ({ idempotencyKey: input.idempotencyKey })],
  "orders.list": ["stranger", ({ orderId }) => ({ cursor: orderId })],
  "orders.get": ["stranger", ({ orderId }) => ({ orderId, token: orderId }), 404],
  "wallet.get": ["account"],
  "wallet.topUp": [
    "account",
    ({ topUpInput, input }) => ({ ...topUpInput(500), idempotencyKey: input.idempotencyKey }),
  ],
};

/** With the guide's examples, which have no entry above. */
const routes = { ...appRouter._def.record, examples: examplesWith() };
const procedures = Object.entries(router(routes)._def.procedures).map(([path, { _def }]) => ({
  path,
  ..._def,
}));
const pinOf = (path) => (/^(admin|manage|refunds)\./.test(path) ? ["staff"] : PINNED[path]);
const declaredRoleOf = (meta) => (meta?.role === "customer" ? "guest" : (meta?.role ?? "stranger"));

let backend;
let victim;
let staff;

/** Mistakes that the check must catch. */
const faulty = {
  unguarded: publicProcedure.meta({ role: "staff" }).query(() => "secret"),
  leaky: publicProcedure.query(({ ctx }) => ctx.services.db.execute("select id from orders")),
};

beforeAll(async () => {
  backend = await startExampleShop({ routes: { ...routes, faulty } });
  staff = await backend.staff();
  const checkout = await withWallet(backend, 1234, { card: cards.challenge });
  const confirmationToken = backend.simulator.createToken("card", {
    setupFutureUsage: "off_session",
  });
  const saving = { ...checkout.topUpInput(500), confirmationToken, savesMethod: true };
  await checkout.customer.mutate("wallet.topUp", saving);
  const [{ id: savedMethodId }] = (await checkout.customer.query("savedMethods.list")).data.methods;
  victim = { ...checkout, ...(await checkout.pay()).data, savedMethodId };
});
afterAll(() => backend.close());

async function visitorWith(role) {
  if (role === "staff") return staff;
  if (role === "stranger") return backend.customer();
  const { customer } = await atCheckout(backend);
  if (role === "account") await signUp(customer);
  return customer;
}

/** For calls with no input, which leave a visitor as they were. Signing up is slow. */
const regulars = {};

async function checkAccess({ path, type, meta }) {
  const lowestRole = declaredRoleOf(meta);
  const [pinnedRole, inputFor, expectedStatus = 200] = pinOf(path) ?? [];
  if (pinnedRole) expect(lowestRole).toBe(pinnedRole);
  const victimsView = () =>
    Promise.all(
      ["cart.get", "orders.list", "wallet.get", "savedMethods.list"].map(
        async (it) => (await victim.customer.query(it)).text,
      ),
    );
  const before = await victimsView();

  for (const role of ROLES.slice(0, lowestRole === "staff" ? 4 : 3)) {
    regulars[role] ??= await visitorWith(role);
    const visitor = inputFor || role === "stranger" ? await visitorWith(role) : regulars[role];
    const input = inputFor?.(victim);
    const { status, text } = await (type === "query"
      ? visitor.query(path, input)
      : visitor.mutate(path, input ?? {}));
    if (ROLES.indexOf(role) < ROLES.indexOf(lowestRole)) expect([401, 403], role).toContain(status);
    else if (!pinnedRole) expect(text, role).not.toMatch(/no_session|staff_only/);
    else if (role === "staff") expect([200, 400], role).toContain(status);
    else expect(status, role).toBe(expectedStatus);
    if (role === "staff") continue;
    for (const secret of [
      victim.orderId,
      victim.paymentId,
      victim.clientSecret,
      victim.email,
      victim.savedMethodId,
    ]) {
      expect(text, "another customer's data").not.toContain(secret);
    }
  }
  expect(await victimsView()).toEqual(before);
}

test.each(procedures.filter((it) => it.type === "mutation"))(
  "$path is keyed, or says why it need not be",
  async ({ path, meta }) => {
    expect([meta?.isKeyed, meta?.safeToRepeat].filter(Boolean)).toHaveLength(1);
    if (meta.isKeyed)
      expect((await staff.mutate(path, {})).error.message).toContain("idempotencyKey is missing");
  },
);

test.each(procedures)("$path refuses the wrong role, and another customer's ids", checkAccess);

test("with no entry, a role that is not enforced fails the check, and so does a leak", async () => {
  const check = (name) => checkAccess({ path: `faulty.${name}`, ...faulty[name]._def });
  await expect(check("unguarded")).rejects.toThrow("stranger");
  await expect(check("leaky")).rejects.toThrow("another customer's data");
});
