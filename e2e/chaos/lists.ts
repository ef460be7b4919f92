/** A look-up of the items under each name. An item may have several names. */
export function indexBy<Item>(
  items: Item[],
  namesOf: (item: Item) => (string | null | undefined)[],
) {
  const index = new Map<string, Item[]>();
  for (const item of items) {
    for (const name of namesOf(item)) if (name) index.set(name, [...(index.get(name) ?? []), item]);
  }
  return (name: string | null | undefined) => index.get(name ?? "") ?? [];
}

export const sumOf = <Item>(items: Item[], amountOf: (item: Item) => number) =>
  items.reduce((sum, item) => sum + amountOf(item), 0);
