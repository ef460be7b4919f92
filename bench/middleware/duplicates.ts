import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { timed } from "../measure";
import type { Call, Receipt, Servers } from "./contender";
import { type Field, newCall, oneInsert } from "./field";
import { type Timings, timeEach } from "./timings";

export const DUPLICATES = 50;
export const SLOW_HANDLER_MS = 300;
const ROUNDS = 11;

type Order = { name: string; call: Call };

function sendCopies(field: Field, { name, call }: Order, copies: number): Promise<Receipt[]> {
  const contender = field.contenders[name];
  assert(contender);
  const handler = { ...oneInsert, before: () => sleep(SLOW_HANDLER_MS) };
  return Promise.all(Array.from({ length: copies }, () => contender.send(call, handler)));
}

/** The second process, which sends its half whenever the first says so. */
export function actAsTwin(field: Field): void {
  process.on("message", async (order: Order) => {
    process.send?.(await sendCopies(field, order, DUPLICATES / 2));
  });
  process.on("disconnect", field.close);
  process.send?.("ready");
}

/** Until every copy in both processes has the receipt. The bare handler runs once, alone. */
export async function timeDuplicates(field: Field, servers: Servers): Promise<Timings> {
  const twin = fork(String(process.argv[1]), [JSON.stringify(servers), "twin"]);
  const crashed = new AbortController();
  twin.once("exit", () => crashed.abort());
  const hear = async () => (await once(twin, "message", { signal: crashed.signal }))[0];
  await hear();

  async function sample(name: string) {
    const order = { name, call: newCall() };
    const { result: receipts, ms } = await timed(async () => {
      if (name === "bare") return sendCopies(field, order, 1);
      twin.send(order);
      return (await Promise.all([sendCopies(field, order, DUPLICATES / 2), hear()])).flat();
    });
    assert.equal(new Set(receipts.map((it) => it.id)).size, 1, "The handler ran twice");
    return ms;
  }

  // The textbook algorithm refuses a duplicate instead of answering it.
  const { textbook: _, ...waiting } = field.contenders;
  return timeEach(waiting, ROUNDS, (_, name) => sample(name)).finally(() => twin.disconnect());
}
