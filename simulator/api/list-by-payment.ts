import type Stripe from "stripe";
import type { Account } from "../state/account";
import { namedIntentId } from "./charges";
import { listPage } from "./lists";
import type { PaymentListParams } from "./params";

/** Pages through one payment's own records, so that the rest of the account costs nothing. */
export function listByPayment(
  account: Account,
  kind: "refunds" | "disputes",
  params: PaymentListParams,
) {
  const intentId = namedIntentId(account, params);
  const records = intentId ? account[kind].group(intentId) : account[kind];
  return listPage<Stripe.Refund | Stripe.Dispute>(records, `/v1/${kind}`, params);
}
