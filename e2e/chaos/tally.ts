export type Counts = Record<string, number>;

export type Tally = ReturnType<typeof createTally>;

/** What really happened in a run, by group. Kinds are declared first, so that a zero shows. */
export function createTally() {
  const groups: Record<string, Counts> = {};
  return {
    groups,
    declare<Kind extends string>(group: string, kinds: readonly Kind[]) {
      const counts: Counts = Object.fromEntries(kinds.map((kind) => [kind, 0]));
      groups[group] = counts;
      return (kind: Kind) => {
        counts[kind] = (counts[kind] ?? 0) + 1;
      };
    },
    missing: () =>
      Object.entries(groups).flatMap(([group, counts]) =>
        listZeros(counts).map((kind) => `${group}: ${kind}`),
      ),
  };
}

export const listZeros = (counts: Counts) =>
  Object.keys(counts).filter((kind) => counts[kind] === 0);
