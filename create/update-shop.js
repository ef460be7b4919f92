import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { writeShop } from "./create-shop.js";
import { commitRelease, findRelease, gitIn, storeTree } from "./history.js";
import { mergeLockfiles, mergeManifests, packageNameFor, toJson } from "./manifest.js";

/** @typedef {import("./history.js").Git} Git */

const JOURNAL = "drizzle/meta/_journal.json";
/** The owner's hooks would run against packages that are not installed yet. */
const COMMIT_OPTIONS = ["--quiet", "--no-verify", "--no-edit"];

/** @param {string[]} path */
const readJson = (...path) => JSON.parse(fs.readFileSync(join(...path), "utf8"));

/**
 * Merges this release into a shop. Conflicts are left to the owner. After a failure, the shop is
 * as it was.
 * @param {string} shop An absolute path.
 * @param {string} [from] The address of the release that the shop has, if its history lacks that.
 */
export async function updateShop(shop, from) {
  const git = gitIn(shop);
  refuseUnlessReady(git, shop);
  const { name, payonceRelease: current } = readJson(shop, "package.json");
  const start = git.run(["rev-parse", "--short", "HEAD"]).trim();
  const scratch = fs.mkdtempSync(join(tmpdir(), "payonce-update-"));
  try {
    const base = from
      ? recreateRelease(git, from, join(scratch, "old", packageNameFor(name ?? "")), current)
      : current && findRelease(git, current);
    if (!base) {
      throw new Error(`This shop's history lacks the release that it has, ${current ?? "0.3.0 or older"}.
Add --from and that release's address: a clone that is at it, its tarball, or git+URL#COMMIT.`);
    }

    const { tree, version } = await storeThisRelease(git, base, join(scratch, "new"));
    if (current?.localeCompare(version, "en", { numeric: true }) > 0) {
      throw new Error(`The shop has PayOnce ${current}, which is newer than ${version}.`);
    }
    if (tree === git.ask("rev-parse", `${base}^{tree}`)) return { version, isNew: false };

    if (git.ask("merge-base", "--is-ancestor", base, "HEAD") === undefined) {
      const options = [...COMMIT_OPTIONS, "--no-ff", "--allow-unrelated-histories", "-s", "ours"];
      git.run(["merge", ...options, "-m", "Record the release that the shop has", base]);
    }
    moveOwnMigrations(git, shop, base);
    const conflicts = merge(
      git,
      shop,
      commitRelease(git, { tree, version, parent: base }),
      version,
    );
    return { version, isNew: true, conflicts, start };
  } catch (error) {
    git.ask("reset", "--merge", start);
    throw error;
  } finally {
    fs.rmSync(scratch, { recursive: true });
  }
}

/**
 * @param {Git} git
 * @param {string} shop
 */
function refuseUnlessReady(git, shop) {
  /** @param {string} path */
  const has = (path) => fs.existsSync(join(shop, path));
  if (!has("package.json") || !has(JOURNAL)) throw new Error(`${shop} is not a PayOnce shop.`);
  if (has("create/create-shop.js")) throw new Error(`${shop} is PayOnce itself. Use git pull.`);
  if (!git.ask("--version")) throw new Error("An update is a git merge, so install git first.");
  if (!git.ask("ls-files", "package.json")) {
    const init = git.ask("rev-parse", "--git-dir") ? "" : "git init && ";
    throw new Error(`Commit the shop first. In its folder: ${init}git add . && git commit -m Shop`);
  }
  // A merge needs the whole repository to be committed, but new files only matter in the shop.
  const changes =
    git.run(["status", "--short", "--untracked-files=no"]) ||
    git.run(["status", "--short", "--untracked-files=normal", "."]);
  if (changes) throw new Error(`Commit or stash these changes first:\n${changes.trimEnd()}`);
  if (git.ask("rev-parse", "--verify", "MERGE_HEAD")) throw new Error("Finish the merge first.");
}

/**
 * Has the older release's own scaffolder make an untouched shop, and commits that.
 * @param {Git} git
 * @param {string} address
 * @param {string} folder
 * @param {string | undefined} version
 */
function recreateRelease(git, address, folder, version) {
  const script = resolve(address, "create/index.js");
  const isFile = fs.statSync(address, { throwIfNoEntry: false })?.isFile();
  // npx would take anything else for a name, and run a stranger's package from the registry.
  if (!fs.existsSync(script) && !isFile && !/^(git\+\w+|file|https):/.test(address)) {
    throw new Error(`--from ${address} is no PayOnce folder, tarball or git+URL.`);
  }
  const { status, stderr } = fs.existsSync(script)
    ? spawnSync(process.execPath, [script, folder])
    : spawnSync("npx", ["--yes", isFile ? `file:${resolve(address)}` : address, folder]);
  if (status !== 0) throw new Error(`${address} did not make a shop:\n${stderr}`);

  const { payonceRelease } = readJson(folder, "package.json");
  if (payonceRelease !== version) {
    const [given, needed] = [payonceRelease, version].map((it) => it ?? "0.3.0 or older");
    throw new Error(`--from names PayOnce ${given}, but the shop has ${needed}.`);
  }
  return commitRelease(git, { tree: storeTree(git, folder), version });
}

/**
 * @param {Git} git
 * @param {string} base
 * @param {string} folder
 */
async function storeThisRelease(git, base, folder) {
  // Under the name that the last release had, so that the name is never a change to merge.
  const { name } = JSON.parse(git.run(["show", `${base}:package.json`]));
  const version = await writeShop(folder, name);
  // A README that the owner has edited is theirs.
  if (git.ask("rev-parse", "HEAD:./README.md") !== git.ask("rev-parse", `${base}:README.md`)) {
    fs.writeFileSync(join(folder, "README.md"), git.run(["show", `${base}:README.md`]));
  }
  return { tree: storeTree(git, folder), version };
}

/**
 * A migration that the owner generated into drizzle/ would clash with the release's next one.
 * @param {Git} git
 * @param {string} shop
 * @param {string} base
 */
function moveOwnMigrations(git, shop, base) {
  const released = JSON.parse(git.run(["show", `${base}:${JOURNAL}`]));
  const tags = released.entries.map((/** @type {{ tag: string }} */ { tag }) => tag);
  const entries = [];
  let after;
  for (const entry of readJson(shop, JOURNAL).entries) {
    if (tags.includes(entry.tag)) after = entry.tag;
    else entries.push({ ...entry, after });
  }
  if (entries.length === 0) return;

  const ownJournal = join(shop, "drizzle/shop/meta/_journal.json");
  if (fs.existsSync(ownJournal)) {
    throw new Error(`drizzle/${entries[0].tag}.sql is yours, and belongs in drizzle/shop.
Remove it, its snapshot and its journal entry, and make it again with npm run db:generate.
Give the new journal entry the "when" of the old one, so that no database runs it twice.`);
  }
  fs.mkdirSync(dirname(ownJournal), { recursive: true });
  for (const { tag } of entries) {
    for (const path of [`${tag}.sql`, `meta/${tag.split("_")[0]}_snapshot.json`]) {
      git.run(["mv", `drizzle/${path}`, `drizzle/shop/${path}`]);
    }
  }
  fs.writeFileSync(ownJournal, JSON.stringify({ ...released, entries }, null, 2));
  fs.writeFileSync(join(shop, JOURNAL), git.run(["show", `${base}:${JOURNAL}`]));
  git.run(["add", "drizzle"]);
  git.run(["commit", ...COMMIT_OPTIONS, "-m", "Move the shop's migrations to drizzle/shop"]);
}

/**
 * @param {Git} git
 * @param {string} shop
 * @param {string} release
 * @param {string} version
 * @returns {string[]} The files that have conflicts.
 */
function merge(git, shop, release, version) {
  const prefix = git.ask("rev-parse", "--show-prefix")?.replace(/\/$/, "");
  const options = ["--no-ff", "--no-commit", ...(prefix ? [`-Xsubtree=${prefix}`] : [])];
  const listConflicts = () =>
    git.run(["diff", "--name-only", "--relative", "--diff-filter=U"]).match(/.+/g) ?? [];
  try {
    // The owner's new files stay where they are when a release moves their neighbours.
    const config = ["-c", "merge.directoryRenames=false"];
    git.run([...config, "merge", ...options, "-m", `Update to PayOnce ${version}`, release]);
  } catch (error) {
    if (listConflicts().length === 0) throw error;
  }

  // Neighbouring lines conflict for git, but neighbouring packages do not.
  const mergers = { "package.json": mergeManifests, "package-lock.json": mergeLockfiles };
  for (const [path, mergeFile] of Object.entries(mergers)) {
    const [base, own, released] = [1, 2, 3].map((side) => git.ask("show", `:${side}:./${path}`));
    if (!base || !own || !released) continue;
    const merged = mergeFile(JSON.parse(base), JSON.parse(own), JSON.parse(released));
    if (!merged) continue;
    fs.writeFileSync(join(shop, path), toJson(merged));
    git.run(["add", path]);
  }

  const conflicts = listConflicts();
  if (conflicts.length === 0) git.run(["commit", ...COMMIT_OPTIONS, "--cleanup=strip"]);
  return conflicts;
}
