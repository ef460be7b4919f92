import { createHash } from "node:crypto";

export type Random = ReturnType<typeof createRandom>;

/** Each name has its own stream, so that one part's draws do not depend on another's timing. */
export function createRandom(seed: number | string) {
  let draws = 0;
  const next = () =>
    createHash("sha256").update(`${seed}#${draws++}`).digest().readUInt32BE() / 2 ** 32;

  function shuffle<Item>(items: readonly Item[]): Item[] {
    const ranked = items.map((item) => ({ item, rank: next() }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
  }

  return {
    next,
    shuffle,
    fork: (name: string | number) => createRandom(`${seed}/${name}`),
    between: (min: number, max: number) => min + next() * (max - min),

    pick<Item>(items: readonly Item[]): Item {
      const item = items[Math.floor(next() * items.length)];
      if (item === undefined) throw new Error("There is nothing to pick from");
      return item;
    },

    /** Deals each name so many times a pass. Dice could skip a rare one for a whole short run. */
    deck<Name extends string>(copies: Record<Name, number>): () => Name {
      const cards = namesOf(copies).flatMap((name) => Array<Name>(copies[name]).fill(name));
      let remaining: Name[] = [];
      return () => {
        if (remaining.length === 0) remaining = shuffle(cards);
        return remaining.pop() as Name;
      };
    },
  };
}

export function namesOf<Name extends string>(record: Record<Name, unknown>): Name[] {
  return Object.keys(record) as Name[];
}
