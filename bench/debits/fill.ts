import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import PQueue from "p-queue";
import type { startBackend } from "@/e2e/support/backend";
import type { IntentParams } from "@/server/stripe/intent";
import { stripeAt } from "../direct-calls";
import { offerMethods } from "../purchase";

export type Backend = Awaited<ReturnType<typeof startBackend>>;

const DEBIT = "us_bank_account";

/**
 * Pays for one order by debit, and copies its rows until there are `count`. Each copy gets a real
 * intent at the simulator. Resolves to the ids of all their intents.
 */
export async function makeDebits(backend: Backend, count: number): Promise<string[]> {
  const { simulator } = backend;
  const sql = backend.services.pool;
  await offerMethods({ sql }, ["card", DEBIT]);
  const customer = backend.customer();
  const input = await customer.prepareCheckout(simulator, { card: DEBIT });
  const { data: first, text } = await customer.mutate("checkout.pay", input);
  assert.equal(first?.status, "processing", `checkout.pay answered ${text}`);
  const [{ params }] = await sql<
    [{ params: string }]
  >`select stripe_params::text as params from payments`;
  const { create, confirm }: IntentParams = JSON.parse(params);

  const { paymentIntents } = stripeAt(simulator).v1;
  async function copyIntent() {
    const ids = { payment_id: randomUUID(), order_id: randomUUID() };
    const intent = await paymentIntents.create({
      ...{
        ...create,
        return_url: confirm.return_url,
        confirm: true,
        metadata: { ...create.metadata, ...ids },
      },
      confirmation_token: simulator.createToken(DEBIT),
    });
    return { ...ids, intent_id: intent.id };
  }
  const copies = await new PQueue({ concurrency: 8 }).addAll(
    Array.from({ length: count - 1 }, () => copyIntent),
  );

  const copyRows = (table: string, key: string, changes: string) => `
    insert into ${table} select (jsonb_populate_record(original, jsonb_build_object(${changes}))).*
    from ${table} original, copies where original.${key} = $2`;
  await sql.unsafe(
    `with copies as (
        select * from json_to_recordset($1::text::json) as it(payment_id uuid, order_id uuid, intent_id text)),
      new_orders as (${copyRows("orders", "id", "'id', copies.order_id, 'access_token', gen_random_uuid()")}),
      new_lines as (${copyRows("order_lines", "order_id", "'order_id', copies.order_id")})
    ${copyRows("payments", "order_id", "'id', copies.payment_id, 'order_id', copies.order_id, 'intent_id', copies.intent_id, 'cart_id', null")}`,
    [JSON.stringify(copies), first.orderId],
  );
  await sql`analyze`;
  return simulator.intents().map((intent) => intent.id);
}
