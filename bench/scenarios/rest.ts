import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import type { AnyTRPCProcedure } from "@trpc/server";
import { addStaff, password, uniqueEmail } from "@/e2e/support/accounts";
import { createCustomer } from "@/e2e/support/customer";
import { createRestClient, type RestClient } from "@/e2e/support/rest-client";
import type { Shop } from "@/e2e/support/shop";
import type { Meta } from "@/server/trpc/procedures";
import { appRouter } from "@/server/trpc/router";
import { interleave, ratio, type Variant, warmUp } from "../measure";
import { type Answered, expectingCharges, timeRequest } from "../purchase";
import { type Figure, inShop, type Scenario } from "../scenario";

const WARM_UP_ROUNDS = 30;
const ROUNDS = 61;
const TOKEN_ROUNDS = 15;

type Input = Record<string, unknown>;

/** One sample of a procedure: who calls it with what, and how many charges that must make. */
type Call = () => Promise<{ app: RestClient; input?: Input; charges?: number }>;

/** Each REST route against a request that does nothing, and against its own procedure over tRPC. */
export const rest: Scenario = {
  name: "rest",
  run: inShop({ servers: 1 }, async (shop) => {
    const calls = await prepareCalls(shop);
    const leftOut = routes().filter(({ name }) => !(name in calls));
    assert.deepEqual(leftOut, [], "Add each REST route to bench/scenarios/rest.ts");
    const noOp = () => timeRequest(() => createCustomer(shop.url).query("account.get"));

    const figures: Figure[] = [];
    for (const [label, call] of Object.entries(calls)) {
      const route = routes().find(({ name }) => name === label.split(" ")[0]) ?? assert.fail(label);
      const variants = { noOp, ...twins(shop, route, call) };
      await warmUp(WARM_UP_ROUNDS, variants);
      const ms = await interleave(ROUNDS, variants);
      const name = label.replace(route.name, `${route.method} ${route.path}`);
      figures.push(
        ratio(`${name} / no-op`, ms.rest, ms.noOp),
        ratio(`${name} / tRPC`, ms.rest, ms.trpc),
      );
    }
    return [...figures, ...(await tokenFigures(shop, noOp))];
  }),
};

/** These have no twin. Signing up and in is mostly the password's hash, which is slow on purpose. */
async function tokenFigures(shop: Shop, noOp: Variant): Promise<Figure[]> {
  const after = (request: string, earlier?: string) => async () => {
    const app = createRestClient(shop.url);
    const login = { body: { email: uniqueEmail(), password } };
    if (earlier) await app.send(earlier, login);
    return timeRequest(() => app.send(request, login), assertDone);
  };
  const variants = {
    noOp,
    "POST /guests": after("POST /guests"),
    "POST /accounts": after("POST /accounts", "POST /guests"),
    "POST /sessions": after("POST /sessions", "POST /accounts"),
    "DELETE /sessions/current": after("DELETE /sessions/current", "POST /guests"),
  };
  await warmUp(TOKEN_ROUNDS, variants);
  const { noOp: noOpMs, ...others } = await interleave(TOKEN_ROUNDS, variants);
  return Object.entries(others).map(([name, ms]) => ratio(`${name} / no-op`, ms, noOpMs));
}

function routes() {
  const procedures = appRouter._def.procedures as unknown as Record<string, AnyTRPCProcedure>;
  return Object.entries(procedures).flatMap(([name, { _def }]) => {
    const { openapi, isKeyed } = (_def.meta ?? {}) as Meta;
    return openapi ? [{ name, type: _def.type, isKeyed, ...openapi }] : [];
  });
}

/** Both send the same token, so that they differ only in the protocol. */
function twins(shop: Shop, route: ReturnType<typeof routes>[number], call: Call) {
  const sample =
    (
      send: (app: RestClient, input?: Input) => Promise<{ status: number; text: string }>,
    ): Variant =>
    async () => {
      const { app, input, charges = 0 } = await call();
      return expectingCharges(shop, charges, () => timeRequest(() => send(app, input), assertDone));
    };
  const trpc = createCustomer(shop.url);
  return {
    rest: sample((app, input = {}) => {
      const path = route.path.replace(/{(\w+)}/g, (_, name) => String(input[name]));
      const key = route.isKeyed && String(input.idempotencyKey);
      const body = route.method === "POST" || route.method === "PUT" ? input : undefined;
      return app.send(`${route.method} ${path}`, { key, body });
    }),
    trpc: sample((app, input) => {
      const options = { headers: { authorization: `Bearer ${app.token()}` } };
      return (route.type === "query" ? trpc.query : trpc.mutate)(route.name, input, options);
    }),
  };
}

async function prepareCalls(shop: Shop): Promise<Record<string, Call>> {
  const [regular, staff] = [createRestClient(shop.url), createRestClient(shop.url)];
  await regular.send("POST /accounts", { body: { email: uniqueEmail(), password } });
  await staff.send("POST /sessions", { body: { email: await addStaff(shop), password } });

  async function atCheckout(app = createRestClient(shop.url)) {
    const { key, body } = await app.prepareCheckout(shop.simulator);
    return { app, input: { ...body, idempotencyKey: key } };
  }
  async function newPayment(customer?: RestClient) {
    const { app, input } = await atCheckout(customer);
    const { body } = await app.send("POST /payments", { key: input.idempotencyKey, body: input });
    return { input, orderId: body.orderId as string, paymentId: body.paymentId as string };
  }
  const keyed = (input: Input) => ({ ...input, idempotencyKey: randomUUID() });
  const always = (app: RestClient, input?: Input) => async () => ({ app, input });

  const paid = await newPayment(regular);
  const refund = { key: "first", body: { paymentId: paid.paymentId, amount: 100 } };
  const { refundId } = (await staff.send("POST /refunds", refund)).body;
  const { cartId } = (await atCheckout(regular)).input;
  const paidKey = { idempotencyKey: paid.input.idempotencyKey };

  return {
    "account.get": always(regular),
    "shop.get": always(regular),
    "shop.countries": always(regular),
    "catalog.list": always(regular),
    "cart.get": always(regular),
    "cart.setItem": always(regular, { productId: "field-guide", quantity: 2 }),
    "cart.removeItem": always(regular, { productId: "icon-set" }),
    "checkout.quote": always(regular, { cartId, discountCode: "WELCOME10" }),
    "checkout.pay": async () => ({ ...(await atCheckout()), charges: 1 }),
    "checkout.pay replayed": always(regular, paid.input),
    "payments.resume": always(regular, paidKey),
    "payments.abandon": always(regular, paidKey),
    "orders.list": always(regular),
    "orders.get": always(regular, { orderId: paid.orderId }),
    "wallet.topUp": async () => {
      const input = keyed({ amount: 2000, confirmationToken: shop.simulator.createToken() });
      return { app: regular, input, charges: 1 };
    },
    "wallet.get": always(regular),
    "refunds.create": async () => {
      const { paymentId } = await newPayment();
      return { app: staff, input: keyed({ paymentId, amount: 100 }) };
    },
    "refunds.get": always(staff, { refundId }),
    "refunds.abandon": always(staff, { idempotencyKey: refund.key }),
  };
}

/** Not 202, which is the answer for a payment that has yet to end. */
function assertDone({ status, text }: Answered): void {
  assert([200, 201, 204].includes(status), `A request answered ${status}: ${text}`);
}
