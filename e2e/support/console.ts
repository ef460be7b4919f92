import { randomUUID } from "node:crypto";
import type { startBackend } from "./backend";
import { atCheckout, backendForTest } from "./fixtures";

type Backend = Awaited<ReturnType<typeof startBackend>>;
type Purchase = Parameters<typeof atCheckout>[1] & { email?: string; changes?: object };

export async function consoleForTest(options?: Parameters<typeof backendForTest>[0]) {
  const backend = await backendForTest(options);
  const staff = await backend.staff();
  return {
    backend,
    simulator: backend.simulator,
    staff,
    read: async (name: string, input?: object) => (await staff.query(`admin.${name}`, input)).data,
    refund: (paymentId: string, amount: number) =>
      staff.mutate("refunds.create", { idempotencyKey: randomUUID(), paymentId, amount }),
    async buy({ email = "customer@example.com", changes, ...purchase }: Purchase = {}) {
      const checkout = await atCheckout(backend, purchase);
      const pay = () => checkout.pay({ email, ...changes });
      const { data, error } = await pay();
      const { orderId, paymentId }: { orderId: string; paymentId: string } = data ?? error.data;
      return { ...checkout, pay, orderId, paymentId };
    },
  };
}

/** Copies of a paid order, all made in one microsecond: the hardest case for paging. */
export async function copyOrder(backend: Backend, orderId: string, copies: number) {
  await backend.sql`
    with copied as (
      insert into orders
        (id, customer_id, status, kind, email, requires_shipping, total, currency, subtotal, locale)
      select gen_random_uuid(), customer_id, status, kind, email, requires_shipping, total, currency,
        subtotal, locale
      from orders, generate_series(1, ${copies}::int) where id = ${orderId} returning id
    )
    insert into payments
      (id, order_id, customer_id, status, amount, currency, mode, stripe_params, client_hash)
    select gen_random_uuid(), copied.id, customer_id, status, amount, currency, mode, '{}', ''
    from payments, copied where order_id = ${orderId}`;
}

export const idsOf = (rows: { id: string }[]) => rows.map((row) => row.id);
