/** Keeps the latest entries only, so that a long run cannot fill the memory. */
export class BoundedLog<T> {
  private entries: T[] = [];

  constructor(private readonly capacity = 100_000) {}

  add(entry: T): void {
    this.entries.push(entry);
    // Trimming in batches keeps the cost of an entry constant.
    if (this.entries.length > this.capacity * 1.1) this.entries = this.list();
  }

  list(): T[] {
    return this.entries.slice(-this.capacity);
  }
}
