import { once } from "node:events";
import {
  createServer,
  request as forward,
  type IncomingMessage,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import type { Shop } from "@/e2e/support/shop";

type Row = Record<"id" | "amount" | "intent" | "payment" | "order" | "status", string>;

/** How each list is read from the plan, which the shop never sees, and how its objects differ. */
const LISTS = {
  "/v1/payment_intents": {
    rows: `select intent_id as id, amount, payment_id as payment, order_id as "order",
      case status when 'failed' then 'canceled' when 'pending' then 'processing' else status end as status
      from past.orders where true`,
    objectOf: ({ simulator }: Shop) => {
      const model = simulator.intents().at(0);
      const metadata = { ...model?.metadata, payment_id: "{payment}", order_id: "{order}" };
      return { ...model, id: "{id}", amount: "{amount}", status: "{status}", metadata };
    },
  },
  "/v1/refunds": {
    rows: `select past.stripe_id('re', n) as id, refunded as amount, intent_id as intent
      from past.orders where refunded > 0`,
    objectOf: () => ({
      ...{ id: "{id}", object: "refund", amount: "{amount}", currency: "usd" },
      ...{ payment_intent: "{intent}", status: "succeeded", metadata: {} },
    }),
  },
};

/**
 * Stands before the simulator, which could not hold a million payments, and carries its lists on
 * into the shop's past. The simulator must have an intent, on which the old ones are modelled.
 */
export async function startStripeWithPast(shop: Shop) {
  let listed = 0;

  async function listPage(url: URL, list: (typeof LISTS)[keyof typeof LISTS]): Promise<string> {
    const limit = Number(url.searchParams.get("limit"));
    const before = url.searchParams.get("starting_after")?.match(/past(\d+)$/)?.[1];
    const objects: string[] = [];
    if (!before) {
      const headers = { authorization: `Bearer ${shop.simulator.secretKey}` };
      const live = await (await fetch(url, { headers })).json();
      if (live.has_more || live.data.length === limit)
        return JSON.stringify({ ...live, has_more: true });
      objects.push(...live.data.map((it: object) => JSON.stringify(it)));
    }
    const room = limit - objects.length;
    const rows = await shop.sql.unsafe<Row[]>(
      `${list.rows} and n < $1 and at >= to_timestamp($3::float8) order by n desc limit $2`,
      [
        before ?? 2 ** 31 - 1,
        room,
        // Or the sweep before the first payment would read all of the past.
        Number(url.searchParams.get("created[gte]")),
      ],
    );
    listed += rows.length;
    // As text, because the work of a stand-in is taken from the cores that are being measured.
    const parts = JSON.stringify(list.objectOf(shop))
      .replace('"{amount}"', "{amount}")
      .split(/\{(\w+)\}/);
    for (const row of rows) {
      objects.push(
        parts.map((part, index) => (index % 2 ? row[part as keyof Row] : part)).join(""),
      );
    }
    return `{"object":"list","has_more":${rows.length === room},"data":[${objects.join()}]}`;
  }

  function serve(request: IncomingMessage, response: ServerResponse): void {
    const { method, headers } = request;
    const url = new URL(shop.simulator.url + request.url);
    const fail = (error: Error) => response.destroy(error);
    const isWholeList = method === "GET" && !url.searchParams.has("payment_intent");
    if (isWholeList && url.pathname in LISTS) {
      listPage(url, LISTS[url.pathname as keyof typeof LISTS]).then(
        (page) => response.setHeader("content-type", "application/json").end(page),
        fail,
      );
      return;
    }
    const onward = forward(url, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    request.pipe(onward.on("error", fail));
  }

  const server = createServer(serve);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** How many objects of the past it has listed. */
    listed: () => listed,
    close: () => server.close().closeAllConnections(),
  };
}
