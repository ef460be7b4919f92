// What the server and the browser must agree on.

/**
 * Any string will do. The mark lets types tell a mutation that claims its `idempotencyKey` from
 * one that only names an earlier request by it.
 */
export type ClaimedKey = string & { readonly isClaimed?: never };

/** As tRPC's. `superjson` is one. */
export interface Transformer {
  serialize(value: unknown): unknown;
  deserialize(serialized: unknown): unknown;
}

/** The default. It refuses what JSON would change: two Maps would otherwise be the same input. */
export const jsonOnly: Transformer = {
  serialize(value) {
    assertJson(value, "");
    return value;
  },
  deserialize: (value) => value,
};

function assertJson(value: unknown, path: string): void {
  if (value === null || typeof value === "string" || typeof value === "boolean") return;
  if (Number.isFinite(value)) return;
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) assertJson(item, `${path}[${index}]`);
  } else if (typeof value === "object" && isPlainObject(value)) {
    for (const [name, item] of Object.entries(value)) {
      if (item !== undefined) assertJson(item, path ? `${path}.${name}` : name);
    }
  } else {
    const kind = typeof value === "number" ? value : (value?.constructor?.name ?? typeof value);
    throw new TypeError(
      `Plain JSON cannot hold the ${kind} at \`${path}\`. Pass your tRPC transformer as ` +
        "`transformer`, or convert the value.",
    );
  }
}

/** Not by comparing with `Object.prototype`, of which each VM context has its own. */
function isPlainObject(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
