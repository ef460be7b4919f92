import { performance as loop } from "node:perf_hooks";
import PQueue, { type QueueAddOptions } from "p-queue";
import { createNamedQueues } from "../runtime/concurrency";

export interface QueueLimits {
  /** Requests that may be waiting or running. */
  places: number;
  /** The concurrency limit. */
  turns: number;
  /** After this a request is probably waiting for I/O, and frees its slot while it carries on. */
  turnMs: number;
  /** Also counts requests that have run for longer than `turnMs`. */
  runningPerNetwork: number;
  maxWaitMs: number;
}

export interface Caller {
  network: string;
  /** Unverified, so it only orders the callers within one network. */
  credential: string;
}

// A request is queued as if it had come this much later for each one that its caller already has
// here. New callers thus overtake a flood, and nobody starves.
const DELAY_PER_NETWORK_REQUEST_MS = 20;
const DELAY_PER_OWN_REQUEST_MS = 200;

/** Above this event loop utilization, the CPU is the bottleneck. */
const BUSY_UTILIZATION = 0.85;
const MAX_TURN_STRETCH = 4;

export function createFairQueue(limits: QueueLimits) {
  const turns = new PQueue({ concurrency: limits.turns });
  const queueOf = createNamedQueues(limits.runningPerNetwork);
  const placesOf = new Map<string, number>();
  let freePlaces = limits.places;

  function countPlace(names: string[], change: 1 | -1): void {
    freePlaces -= change;
    for (const name of names) {
      const places = (placesOf.get(name) ?? 0) + change;
      if (places === 0) placesOf.delete(name);
      else placesOf.set(name, places);
    }
  }

  /** False if `work` never started: the queue was full, the wait timed out, or the client left. */
  return async function run(
    { network, credential }: Caller,
    work: () => Promise<void>,
    left: Promise<void>,
  ): Promise<boolean> {
    const names = [network, `${network} ${credential}`];
    const [ofNetwork = 0, own = 0] = names.map((name) => placesOf.get(name));
    // One network can take half of the places, two a third each, and so on. Some always stay free.
    if (ofNetwork >= freePlaces) return false;

    const delayMs = ofNetwork * DELAY_PER_NETWORK_REQUEST_MS + own * DELAY_PER_OWN_REQUEST_MS;
    const waiting = new AbortController();
    const options = { priority: -(performance.now() + delayMs), signal: waiting.signal };
    let hasStarted = false;
    const stopWaiting = () => hasStarted || waiting.abort();
    const timer = setTimeout(stopWaiting, limits.maxWaitMs);
    void left.then(stopWaiting);

    let end = () => {};
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    countPlace(names, 1);
    try {
      hasStarted =
        (await enter(queueOf(network), options, () => ended)) &&
        (await enter(turns, options, () => endOfTurn(limits.turnMs, ended)));
      if (hasStarted) await work();
      return hasStarted;
    } finally {
      clearTimeout(timer);
      countPlace(names, -1);
      end();
    }
  };
}

/**
 * Holds a slot of the queue. The work itself is not the queue's task, which would run
 * in the async context of the request before it.
 */
function enter(
  queue: PQueue,
  options: QueueAddOptions,
  until: () => Promise<void>,
): Promise<boolean> {
  return new Promise((resolve) => {
    const hold = () => {
      resolve(true);
      return until();
    };
    queue.add(hold, options).catch(() => resolve(false));
  });
}

/** While the process is busy a turn lasts longer, since another request would only slow the rest. */
function endOfTurn(turnMs: number, ended: Promise<void>): Promise<void> {
  return new Promise((resolve) => {
    const start = loop.eventLoopUtilization();
    let periods = 0;
    const timer = setInterval(() => {
      const isBusy = loop.eventLoopUtilization(start).utilization > BUSY_UTILIZATION;
      if (!isBusy || ++periods === MAX_TURN_STRETCH) end();
    }, turnMs);
    function end() {
      clearInterval(timer);
      resolve();
    }
    void ended.then(end);
  });
}
