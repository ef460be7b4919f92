/** The longest that a call waits for company, so that one stuck send holds up no later call. */
const MAX_WAIT_MS = 5;

/**
 * Turns calls that overlap into one send. A call on its own goes at once. Those that come while a
 * send is under way go together when it ends, and share its round trip and its commit. `send`
 * resolves to the results in the order of its items.
 */
export function gather<Item, Result>(send: (items: Item[]) => Promise<Result[]>) {
  let next: { items: Item[]; results: Promise<Result[]>; go(): void } | undefined;
  let underWay: Promise<Result[]> | undefined;

  function sendNow(items: Item[]): Promise<Result[]> {
    const results = send(items);
    const sendNext = () => {
      // Once a later send has given up on this one, the next waits for that instead.
      if (underWay !== results) return;
      underWay = undefined;
      next?.go();
    };
    underWay = results;
    results.then(sendNext, sendNext);
    return results;
  }

  function openBatch() {
    const items: Item[] = [];
    let go = () => {};
    const results = new Promise<Result[]>((resolve) => {
      const timer = setTimeout(() => go(), MAX_WAIT_MS);
      go = () => {
        clearTimeout(timer);
        next = undefined;
        resolve(sendNow(items));
      };
    });
    return { items, results, go };
  }

  return function add(item: Item): Promise<Result | undefined> {
    if (!underWay) return sendNow([item]).then((results) => results[0]);
    next ??= openBatch();
    const index = next.items.push(item) - 1;
    return next.results.then((results) => results[index]);
  };
}
