// JavaScript, because the scaffolder shares it, and Node runs no TypeScript where npx puts that.
import { isDeepStrictEqual } from "node:util";

/** @param {unknown} value */
const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * A three-way merge, key by key. Where both sides changed a value, the release's is taken.
 * @param {any} base
 * @param {any} own
 * @param {any} released
 * @param {() => void} [onConflict]
 * @returns {any}
 */
export function mergeJson(base, own, released, onConflict) {
  if (isDeepStrictEqual(base, released)) return own;
  if (isDeepStrictEqual(base, own) || isDeepStrictEqual(own, released)) return released;
  if (!isRecord(own) || !isRecord(released)) {
    onConflict?.();
    return released;
  }
  const entries = Object.keys({ ...released, ...own }).map((key) => [
    key,
    mergeJson(base?.[key], own[key], released[key], onConflict),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
