import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";

/** Single flight: concurrent calls with one name share one run and its result. */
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

const PAUSE_MS = 3;
/** So that long work still finishes on a server that is never idle. */
const MAX_PAUSES = 12;
/** Below this event loop utilization, the process counts as idle. */
const IDLE_UTILIZATION = 0.1;

/**
 * Yields between the steps of long work until the event loop is idle. A payment
 * takes dozens of turns of the event loop, and would otherwise wait for one step at each of them.
 */
export async function yieldToRequests(): Promise<void> {
  for (let pauses = 0; pauses < MAX_PAUSES; pauses++) {
    const before = performance.eventLoopUtilization();
    await sleep(PAUSE_MS);
    if (performance.eventLoopUtilization(before).utilization < IDLE_UTILIZATION) return;
  }
}
