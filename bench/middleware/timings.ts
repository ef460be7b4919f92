import assert from "node:assert/strict";
import { interleave, median, timed, type Variant, warmUp } from "../measure";
import type { Call, Contender } from "./contender";
import { type Field, newCall, oneInsert } from "./field";

export const CONCURRENCY = 64;
const REQUESTS_PER_BURST = CONCURRENCY * 16;
const BURST_ROUNDS = 15;
const SINGLE_ROUNDS = 41;
const REQUESTS_PER_TURN = 50;

/** A median in milliseconds, by contender. */
export type Timings = Record<string, number>;

export async function timeEach(
  contenders: Record<string, Contender>,
  rounds: number,
  sample: (contender: Contender, name: string) => Promise<number>,
): Promise<Timings> {
  const variants = Object.entries(contenders).map(([name, contender]): [string, Variant] => [
    name,
    () => sample(contender, name),
  ]);
  await warmUp(Math.ceil(rounds / 4), Object.fromEntries(variants));
  return interleave(rounds, Object.fromEntries(variants));
}

async function timeCall(contender: Contender, call: Call) {
  const { result, ms } = await timed(() => contender.send(call, oneInsert));
  assert.equal(result.amount, call.input.amount);
  return { result, ms };
}

/** Requests one at a time. A turn is several, so that none is timed in the wake of a rival's. */
async function timeTurn(sample: (call: Call) => Promise<number>, calls: Call[]): Promise<number> {
  const samples = [];
  for (const call of calls) samples.push(await sample(call));
  return median(samples);
}

const newCalls = (count: number, noteLength?: number) =>
  Array.from({ length: count }, () => newCall(noteLength));

/** Each request has a new key. */
export function timeFirstRequests(
  field: Field,
  { rounds = SINGLE_ROUNDS, requests = REQUESTS_PER_TURN, noteLength = 40 } = {},
): Promise<Timings> {
  let sent = 0;
  function turn(contender: Contender) {
    sent += requests;
    const calls = newCalls(requests, noteLength);
    return timeTurn(async (call) => (await timeCall(contender, call)).ms, calls);
  }
  return field.expectingEffects(
    () => sent,
    () => timeEach(field.contenders, rounds, turn),
  );
}

const thoseWithKeys = ({ contenders: { bare: _, ...others } }: Field) => others;

export function timeReplays(field: Field): Promise<Timings> {
  return timeEach(thoseWithKeys(field), SINGLE_ROUNDS, async (contender) => {
    const ids = new Map<Call, number>();
    for (const call of newCalls(REQUESTS_PER_TURN)) {
      ids.set(call, (await contender.send(call, oneInsert)).id);
    }
    async function replay(call: Call) {
      const { result, ms } = await timeCall(contender, call);
      assert.equal(result.id, ids.get(call), "A replay ran the handler again");
      return ms;
    }
    return timeTurn(replay, [...ids.keys()]);
  });
}

/** The time for each request, while 64 clients send as fast as they are answered. */
async function timeBurst(contender: Contender, calls: Call[]): Promise<number> {
  const left = [...calls];
  async function client() {
    for (let call = left.pop(); call; call = left.pop()) await timeCall(contender, call);
  }
  const { ms } = await timed(() => Promise.all(Array.from({ length: CONCURRENCY }, client)));
  return ms / calls.length;
}

/** Each request has a new key. */
export function timeBursts(field: Field): Promise<Timings> {
  let sent = 0;
  function burst(contender: Contender) {
    sent += REQUESTS_PER_BURST;
    return timeBurst(contender, newCalls(REQUESTS_PER_BURST));
  }
  return field.expectingEffects(
    () => sent,
    () => timeEach(field.contenders, BURST_ROUNDS, burst),
  );
}
