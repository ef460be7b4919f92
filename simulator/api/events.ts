import type Stripe from "stripe";
import type { Settings } from "../controls/settings";
import { newId } from "../ids";
import type { Account } from "../state/account";
import { listPage } from "./lists";
import type { EventListParams } from "./params";

/** Typed so that an SDK upgrade fails to compile until the simulator has been looked at. */
export const API_VERSION: typeof Stripe.API_VERSION = "2026-12-16.endive";

export type Standing = { account: Account; settings: Settings };

/** The account being changed, and the request that events name as their cause. */
export type Context = Standing & { request: Stripe.Event.Request };

/** Does work that no API request caused, saves it, and sends its events. */
export type Change = <T>(work: (context: Context) => T) => T;

export function recordEvent(
  { account, request }: Context,
  type: Stripe.Event.Type,
  object: Stripe.Event.Data.Object,
): void {
  const event: Stripe.EventBase = {
    id: newId("evt"),
    object: "event",
    api_version: API_VERSION,
    created: account.nowSeconds(),
    data: { object },
    livemode: false,
    pending_webhooks: 0,
    request,
    type,
  };
  account.events.put(event as Stripe.Event);
}

export function listEvents({ account }: Context, params: EventListParams) {
  const { type, types } = params;
  return listPage(account.events, "/v1/events", params, (event) => {
    if (types) return types.includes(event.type);
    if (type?.endsWith("*")) return event.type.startsWith(type.slice(0, -1));
    return type === undefined || type === event.type;
  });
}
