import { performance } from "node:perf_hooks";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createFairQueue } from "./fair-queue";

const beBusy = (utilization) =>
  vi.spyOn(performance, "eventLoopUtilization").mockReturnValue({ utilization });

beforeEach(() => {
  beBusy(0);
  vi.useFakeTimers();
});
afterEach(() => vi.useRealTimers());

function setUp(limits) {
  const usual = { places: 100, turns: 1, turnMs: 1_000, runningPerNetwork: 50, maxWaitMs: 10_000 };
  const run = createFairQueue({ ...usual, ...limits });
  const started = [];
  const refused = [];
  /** Each request runs until it is finished. */
  function send(network, credential = "") {
    const request = { name: network + credential };
    const left = new Promise((resolve) => Object.assign(request, { leave: resolve }));
    const work = () => new Promise((finish) => started.push(Object.assign(request, { finish })));
    run({ network, credential }, work, left).then((ran) => ran || refused.push(request.name));
    return request;
  }
  const flood = (count, ...caller) => Array.from({ length: count }, () => send(...caller));
  return { send, flood, refused, names: () => started.map((it) => it.name).join(" ") };
}

const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);

test("one network gets half of the places, and a newcomer finds one after several floods", async () => {
  const { send, flood, refused } = setUp();
  for (const network of ["a", "b", "c"]) flood(200, network);
  send("honest");
  await pass();
  const admitted = (name) => 200 - refused.filter((it) => it === name).length;
  expect(["a", "b", "c"].map(admitted)).toEqual([50, 25, 13]);
  expect(refused).not.toContain("honest");
});

test("a newcomer passes a flood, also one from their own network", async () => {
  const { send, flood, names } = setUp();
  flood(40, "a");
  send("a", "-neighbour");
  send("b");
  await pass(6_000);
  expect(names()).toBe("a b a a a a-neighbour a");
});

test("slow requests give up their turn, but their network starts only so many", async () => {
  const { send, flood, names } = setUp({ runningPerNetwork: 2 });
  const [first] = flood(5, "a");
  await pass(5_000);
  send("b");
  await pass(1_000);
  expect(names()).toBe("a a b");
  first.finish();
  await pass();
  expect(names()).toBe("a a b a");
});

test("a busy process starts requests more slowly, and never stops", async () => {
  const { flood, names } = setUp();
  beBusy(1);
  flood(3, "a");
  await pass(3_999);
  expect(names()).toBe("a");
  await pass(1);
  expect(names()).toBe("a a");
});

test("a request that leaves or waits too long is never started, and frees its place", async () => {
  const { send, flood, refused, names } = setUp({ places: 6, turnMs: 60_000 });
  const [running, leaving] = flood(3, "a");
  await pass();
  running.leave();
  leaving.leave();
  await pass(9_999);
  expect(refused).toHaveLength(1);
  await pass(1);
  expect([refused.length, names()]).toEqual([2, "a"]);
  send("a", "-again");
  running.finish();
  await pass();
  expect(names()).toBe("a a-again");
});
