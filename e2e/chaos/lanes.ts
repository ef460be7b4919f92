const LANES = 32;

/** Works through the items in order, a fixed number at a time. The first error ends it. */
export async function inLanes<Item>(items: Iterable<Item>, work: (item: Item) => Promise<void>) {
  // A generator is shared by all the loops, and closes for all of them when one throws.
  const queue = (function* () {
    yield* items;
  })();
  async function lane(): Promise<void> {
    for (const item of queue) await work(item);
  }
  await Promise.all(Array.from({ length: LANES }, lane));
}
