import { deflateRawSync, inflateRawSync } from "node:zlib";
import type Stripe from "stripe";

// Stripe's copy of a payment or a refund survives a lost commit, so it carries a record of our rows.

/** Stripe's limit for one value. It allows 50, and the largest order takes under 40. */
const MAX_VALUE_LENGTH = 500;

const nameOf = (index: number) => `record_${index + 1}`;

export function packRecord(record: object): Record<string, string> {
  const text = deflateRawSync(JSON.stringify(record)).toString("base64url");
  const values = text.match(new RegExp(`.{1,${MAX_VALUE_LENGTH}}`, "g")) ?? [];
  return Object.fromEntries(values.map((value, index) => [nameOf(index), value]));
}

/** Undefined if there is none, or if it was damaged in Stripe's dashboard. */
export function unpackRecord(metadata: Stripe.Metadata): unknown {
  let text = "";
  for (let index = 0; metadata[nameOf(index)]; index++) text += metadata[nameOf(index)];
  try {
    return JSON.parse(inflateRawSync(Buffer.from(text, "base64url")).toString());
  } catch {
    return undefined;
  }
}
