import { waitFor } from "../../support/wait-for";
import { LIMITED_PRODUCT } from "../books";
import type { Stage } from "../workload";

/** Enough to hold every kind of payment, and all that a short run has. */
const PAYMENTS_CONSIDERED = 400;

export interface Target {
  paymentId: string;
  intentId: string;
  total: number;
  credit: number;
  isTopUp: boolean;
  hasAccount: boolean;
  limitedUnits: number;
  method: string | null;
  /** What its token was made of. */
  means: string | undefined;
}

/** Hands out recent paid payments, each to one scene. */
export function createTargets({ shop, browsers, menu }: Stage) {
  const taken = new Set<string>();

  const readRecent = () => shop.sql<(Target & { token: string | null })[]>`
    select p.id as "paymentId", p.intent_id as "intentId", (p.amount + p.credit_amount)::int as total,
      p.credit_amount::int as credit, p.cart_id is null as "isTopUp", p.method,
      u.is_anonymous is not true as "hasAccount",
      p.stripe_params -> 'confirm' ->> 'confirmation_token' as token,
      (select coalesce(sum(quantity), 0)::int from order_lines
        where order_id = p.order_id and product_id = ${LIMITED_PRODUCT}) as "limitedUnits"
    from payments p join customers c on c.id = p.customer_id join users u on u.id = c.user_id
    where p.status = 'succeeded' order by p.created_at desc limit ${PAYMENTS_CONSIDERED}`;

  return async function take(isSuitable: (target: Target) => boolean): Promise<Target | undefined> {
    const rows = await waitFor("the database to be back", () =>
      readRecent().catch(() => undefined),
    );
    const target = rows
      .map(({ token, ...row }) => ({ ...row, means: browsers.meansByToken.get(token) }))
      // Its bank takes it back at a moment that no scene could plan for.
      .filter((it) => it.means !== menu.returnedDebit)
      .find((it) => !taken.has(it.paymentId) && isSuitable(it));
    if (target) taken.add(target.paymentId);
    return target;
  };
}
