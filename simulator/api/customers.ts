import type Stripe from "stripe";
import { newId } from "../ids";
import type { Account } from "../state/account";
import { noSuch } from "./errors";
import { type Context, recordEvent } from "./events";
import type { CustomerParams } from "./params";

export function createCustomer(context: Context, params: CustomerParams): Stripe.Customer {
  const customer: Stripe.Customer = {
    id: newId("cus"),
    object: "customer",
    balance: 0,
    created: context.account.nowSeconds(),
    default_source: null,
    description: null,
    email: params.email ?? null,
    invoice_settings: {
      custom_fields: null,
      default_payment_method: null,
      footer: null,
      rendering_options: null,
    },
    livemode: false,
    metadata: params.metadata ?? {},
    name: params.name ?? null,
    shipping: null,
  };
  context.account.customers.put(customer);
  recordEvent(context, "customer.created", customer);
  return customer;
}

export function retrieveCustomer(account: Account, id: string, param?: string): Stripe.Customer {
  const customer = account.customers.get(id);
  if (!customer) throw noSuch("customer", id, param);
  return customer;
}
