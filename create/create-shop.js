import { existsSync } from "node:fs";
import { cp, mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { startHistory } from "./history.js";
import { lockfileFor, manifestFor, packageNameFor, toJson } from "./manifest.js";

const source = fileURLToPath(new URL("..", import.meta.url));

/** Packed, but about making a shop rather than running one. */
const SCAFFOLDER_PATHS = ["create", join("docs", "starter.md")];

/** A tarball has none of these, but npx runs a clone where it lies, secrets and all. */
const LOCAL_NAME = /^(node_modules|\.(env(?!\.example$).*|data|next|cache|npmrc|DS_Store))$/;

/** A folder with only these is empty to its owner, as after cloning a new repository. */
const INVISIBLE_NAMES = [".git", ".DS_Store"];

/**
 * Makes a shop in a new or empty folder. After a failure, the folder is as it was.
 * @param {string} folder An absolute path.
 * @returns {Promise<string>} What to tell the owner about its git history.
 */
export async function createShop(folder) {
  await refuseUnlessEmpty(folder);
  const firstCreated = await mkdir(folder, { recursive: true });
  try {
    return startHistory(folder, await writeShop(folder, packageNameFor(basename(folder))));
  } catch (error) {
    const written = (await contentsOf(folder)).map((name) => join(folder, name));
    for (const path of firstCreated ? [firstCreated] : written) await rm(path, { recursive: true });
    throw error;
  }
}

/** @param {string} folder */
async function refuseUnlessEmpty(folder) {
  if (!existsSync(folder)) return;
  const advice = "Name a new or empty folder.";
  if (!(await stat(folder)).isDirectory()) throw new Error(`${folder} is a file. ${advice}`);
  const [first] = await contentsOf(folder);
  if (first) throw new Error(`${folder} is not empty: it has ${first}. ${advice}`);
}

/** @param {string} folder */
async function contentsOf(folder) {
  return (await readdir(folder)).filter((name) => !INVISIBLE_NAMES.includes(name));
}

/**
 * @param {string} folder
 * @param {string} name
 * @returns {Promise<string>} The version of this release.
 */
export async function writeShop(folder, name) {
  const manifest = JSON.parse(await readSource("package.json"));
  // npm packs no lockfile, unless it is the package's `main`.
  const lockfile = JSON.parse(await readSource(manifest.main));
  /** @type {string[]} */
  const packed = manifest.files;
  for (const path of packed.filter((entry) => !entry.startsWith("!"))) {
    await cp(locate(path), join(folder, path), { recursive: true, filter: belongsInShop });
  }

  const written = {
    "package.json": toJson(manifestFor(name, manifest)),
    "package-lock.json": toJson(lockfileFor(name, lockfile)),
    "README.md": `# ${name}\n\n${await readSource("create/shop-readme.md")}`,
  };
  for (const [path, text] of Object.entries(written)) await writeFile(join(folder, path), text);
  return manifest.version;
}

/**
 * npm renames .gitignore to .npmignore when it unpacks a package.
 * @param {string} path
 */
function locate(path) {
  const wasRenamed = path === ".gitignore" && !existsSync(join(source, path));
  return join(source, wasRenamed ? ".npmignore" : path);
}

/** @param {string} path */
function belongsInShop(path) {
  return !LOCAL_NAME.test(basename(path)) && !SCAFFOLDER_PATHS.includes(relative(source, path));
}

/** @param {string} path */
function readSource(path) {
  return readFile(join(source, path), "utf8");
}
