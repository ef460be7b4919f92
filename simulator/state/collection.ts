export type Records<T extends { id: string }> = Pick<Collection<T>, "all" | "positionOf">;

/** Records in order of creation. They are replaced, never changed, so snapshots can share them. */
export class Collection<T extends { id: string }> {
  private readonly positions = new Map<string, number>();
  private readonly records: T[] = [];
  private readonly groups = new Map<string, Collection<T>>();

  /** `groupOf` indexes the records for `group`. Its answer for an id must never change. */
  constructor(
    private readonly onPut?: (record: T) => void,
    private readonly groupOf?: (record: T) => string,
  ) {}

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

  group(key: string): Records<T> {
    return this.groups.get(key) ?? new Collection<T>();
  }

  put(record: T): void {
    const position = this.positions.get(record.id) ?? this.records.length;
    this.positions.set(record.id, position);
    this.records[position] = record;
    if (this.groupOf) {
      const key = this.groupOf(record);
      const group = this.groups.get(key) ?? new Collection<T>();
      this.groups.set(key, group);
      group.put(record);
    }
    this.onPut?.(record);
  }

  /** Puts the survivors afresh, so positions change. */
  keepOnly(matches: (record: T) => boolean): void {
    const kept = this.records.splice(0).filter(matches);
    this.positions.clear();
    this.groups.clear();
    for (const record of kept) this.put(record);
  }
}
