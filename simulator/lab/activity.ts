import type { Activity, Exchange, LabCharge, Money } from "@/lib/lab";
import type { Endpoint, LoggedRequest } from "../index";
import { isHeadStart } from "./shop-traffic";

const MAX_ROWS = 60;
const MAX_CHARGES = 8;

const CARD_FORM_CALLS: Endpoint[] = ["create_token", "retrieve_challenge", "complete_challenge"];
/** The reconciler and the audit read these all day, whether or not anyone pays. */
const ROUTINE_CALLS: Endpoint[] = ["list_events", "list_intents", "list_refunds", "list_disputes"];

const latest = (charges: LabCharge[]) => charges.slice(-MAX_CHARGES).reverse();

/** Puts what the shop saw and what the simulator saw into one account. Lists come oldest first. */
export function summarize(
  atShop: Exchange[],
  atStripe: LoggedRequest[],
  { charges, processing, silentDebits }: Money,
): Activity {
  const calls = atStripe
    .filter(({ endpoint }) => !ROUTINE_CALLS.includes(endpoint))
    .map(toExchange);
  const exchanges = [...atShop, ...calls].sort((a, b) => a.at - b.at);
  const requests = exchanges.filter((it) => it.leg === "browser-shop" && !isHeadStart(it));
  return {
    counts: {
      requests: requests.length,
      replays: requests.filter(({ isReplay }) => isReplay).length,
      stripeCalls: calls.filter(({ leg }) => leg === "shop-stripe").length,
      charges: charges.length,
    },
    rows: foldRepeats(exchanges).slice(-MAX_ROWS).reverse(),
    money: {
      charges: latest(charges),
      processing: latest(processing),
      silentDebits: latest(silentDebits),
    },
  };
}

function toExchange(call: LoggedRequest): Exchange {
  return {
    id: call.requestId,
    at: call.at,
    leg: CARD_FORM_CALLS.includes(call.endpoint) ? "browser-stripe" : "shop-stripe",
    name: call.endpoint,
    key: call.idempotencyKey,
    status: call.status,
    isReplay: call.replayed,
    lost: call.fault === "drop_reply" ? "reply" : null,
  };
}

/** Keyed exchanges that are alike become one row, at the place of the earliest. */
function foldRepeats(exchanges: Exchange[]): Activity["rows"] {
  const rows = new Map<string, Activity["rows"][number]>();
  for (const exchange of exchanges) {
    const { id, leg, name, key, status, isReplay, lost } = exchange;
    const likeness = JSON.stringify([leg, name, key ?? id, status, isReplay, lost]);
    const row = rows.get(likeness) ?? { ...exchange, times: 0 };
    rows.set(likeness, { ...row, times: row.times + 1 });
  }
  return [...rows.values()];
}
