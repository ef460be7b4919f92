/** Records in order of creation. They are replaced, never changed, so snapshots can share them. */
export class Collection<T extends { id: string }> {
  private readonly positions = new Map<string, number>();
  private readonly records: T[] = [];

  constructor(private readonly onPut: (record: T) => void) {}

  get all(): readonly T[] {
    return this.records;
  }

  positionOf(id: string): number | undefined {
    return this.positions.get(id);
  }

  get(id: string): T | undefined {
    const position = this.positions.get(id);
    return position === undefined ? undefined : this.records[position];
  }

  put(record: T): void {
    const position = this.positions.get(record.id) ?? this.records.length;
    this.positions.set(record.id, position);
    this.records[position] = record;
    this.onPut(record);
  }
}
