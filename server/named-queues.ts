import PQueue from "p-queue";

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
