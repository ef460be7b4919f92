import { isBuiltin } from "node:module";
import { mergeJson } from "../server/cli/merge-json.js";

const FIRST_VERSION = "0.1.0";
const MAX_NAME_LENGTH = 214;
const RESERVED_NAMES = ["node_modules", "favicon.ico"];

/** These pack or describe PayOnce, and would be wrong for a shop made from it. */
const SCAFFOLDER_FIELDS = [
  ...["bin", "files", "main"],
  ...["description", "keywords", "author", "license", "repository", "homepage", "bugs"],
];
const SCAFFOLDER_SCRIPTS = ["test:install"];

/**
 * The nearest name that npm accepts: "Zoë's Café" gives "zoes-cafe".
 * @param {string} folderName
 */
export function packageNameFor(folderName) {
  const name = folderName
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{Mark}'’]/gu, "")
    .replace(/[^a-z0-9._]+/g, "-")
    .slice(0, MAX_NAME_LENGTH)
    .replace(/^[._-]+|[._-]+$/g, "");
  if (isBuiltin(name) || RESERVED_NAMES.includes(name)) return `${name}-shop`;
  return name || "shop";
}

/**
 * @param {string} name
 * @param {{ scripts: object, version: string }} manifest
 */
export function manifestFor(name, manifest) {
  const scripts = omit(manifest.scripts, SCAFFOLDER_SCRIPTS);
  return { ...rename(name, manifest), private: true, scripts, payonceRelease: manifest.version };
}

/**
 * A lockfile repeats part of package.json, and `npm install` rewrites it if the two differ.
 * @param {string} name
 * @param {{ packages: { "": object } }} lockfile
 */
export function lockfileFor(name, lockfile) {
  const packages = { ...lockfile.packages, "": rename(name, lockfile.packages[""]) };
  return { ...rename(name, lockfile), packages };
}

/**
 * Undefined if the owner and the release changed the same field, which is the owner's to decide.
 * @param {object} base
 * @param {object} own
 * @param {object} released
 */
export function mergeManifests(base, own, released) {
  let hasConflict = false;
  const merged = mergeJson(base, own, released, () => {
    hasConflict = true;
  });
  return hasConflict ? undefined : merged;
}

/** @typedef {{ packages: Record<string, { version?: string }> }} Lockfile */

/**
 * The versions that the release changed, and the owner's for the rest.
 * @param {Lockfile} base
 * @param {Lockfile} own
 * @param {Lockfile} released
 */
export function mergeLockfiles(base, own, released) {
  const merged = mergeJson(base, own, released);
  // An entry is taken whole, or a new version could keep the address that npm noted for the old.
  for (const [path, entry] of Object.entries(released.packages)) {
    if (entry.version !== base.packages[path]?.version) merged.packages[path] = entry;
  }
  return merged;
}

/** @param {object} value */
export function toJson(value) {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/**
 * @param {string} name
 * @param {object} fields
 */
function rename(name, fields) {
  return { ...omit(fields, SCAFFOLDER_FIELDS), name, version: FIRST_VERSION };
}

/**
 * @param {object} fields
 * @param {string[]} keys
 */
function omit(fields, keys) {
  return Object.fromEntries(Object.entries(fields).filter(([key]) => !keys.includes(key)));
}
