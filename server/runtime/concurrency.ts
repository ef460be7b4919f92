import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";

/** Callers who ask under one name while its work is still running all get that one result. */
export function createSharing<Result>() {
  const running = new Map<string, Promise<Result>>();
  return function share(name: string, work: () => Promise<Result>) {
    const earlier = running.get(name);
    if (earlier) return { result: earlier, isShared: true };
    const result = work();
    const forget = () => running.delete(name);
    running.set(name, result);
    result.then(forget, forget);
    return { result, isShared: false };
  };
}

/** A queue for each name, kept only while it has work. Add to it at once, or it is never dropped. */
export function createNamedQueues(concurrency: number): (name: string) => PQueue {
  const queues = new Map<string, PQueue>();
  return (name) => {
    const queue =
      queues.get(name) ?? new PQueue({ concurrency }).once("idle", () => queues.delete(name));
    queues.set(name, queue);
    return queue;
  };
}

const NAP_MS = 3;
/** So that long work still ends on a server that is never idle. */
const MAX_NAPS = 12;
/** The share of a nap that the process may spend working, and still count as idle. */
const IDLE_UTILIZATION = 0.1;

/**
 * For between the steps of long work: waits while the process has anything else to do. A payment
 * takes dozens of turns of the event loop, and would otherwise wait for one step at each of them.
 */
export async function giveWay(): Promise<void> {
  for (let naps = 0; naps < MAX_NAPS; naps++) {
    const before = performance.eventLoopUtilization();
    await sleep(NAP_MS);
    if (performance.eventLoopUtilization(before).utilization < IDLE_UTILIZATION) return;
  }
}
