import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

// A shop's history has a line of release commits, each an untouched shop and the child of the last.
// The owner's branch merges them, so git knows which changes are the owner's and which PayOnce's.

const FALLBACK_IDENTITY = ["-c", "user.name=PayOnce", "-c", "user.email=payonce@localhost"];

/** @typedef {ReturnType<typeof gitIn>} Git */

/** @param {string} cwd */
export function gitIn(cwd) {
  /** @type {string[]} */
  const config = [];

  /**
   * @param {string[]} args
   * @param {Record<string, string>} [env]
   */
  function run(args, env) {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: Infinity };
    const { error, status, stdout, stderr } = spawnSync("git", [...config, ...args], options);
    if (error) throw new Error("git is not installed");
    if (status !== 0) throw new Error(`${stderr}`.trim() || `${stdout}`.trim());
    return `${stdout}`;
  }

  /**
   * The output, or undefined if git fails.
   * @param {string[]} args
   */
  function ask(...args) {
    try {
      return run(args).trim();
    } catch {
      return undefined;
    }
  }

  if (!ask("var", "GIT_COMMITTER_IDENT")) config.push(...FALLBACK_IDENTITY);
  return { run, ask };
}

/**
 * Stores a folder as a tree, whatever is staged and whatever the user ignores everywhere.
 * @param {Git} git
 * @param {string} folder
 */
export function storeTree(git, folder) {
  const scratch = mkdtempSync(join(tmpdir(), "payonce-index-"));
  const GIT_DIR = git.run(["rev-parse", "--absolute-git-dir"]).trim();
  const env = { GIT_DIR, GIT_WORK_TREE: folder, GIT_INDEX_FILE: join(scratch, "index") };
  try {
    git.run(["-C", folder, "-c", "core.excludesFile=", "add", "--all"], env);
    return git.run(["write-tree"], env).trim();
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/**
 * @param {Git} git
 * @param {{ tree: string, version?: string, parent?: string }} release
 */
export function commitRelease(git, { tree, version, parent }) {
  const message = `PayOnce ${version ?? "as the shop was made"}\n\nUntouched-Tree: ${tree}`;
  const parents = parent ? ["-p", parent] : [];
  const commit = git.run(["commit-tree", tree, ...parents, "-m", message]).trim();
  // For when the branch does not have the commit: in another's repository, or after a squash.
  if (version) git.run(["update-ref", `refs/payonce/${version}`, commit]);
  return commit;
}

/**
 * A rebase or an amend keeps a release's message but mixes in the owner's edits. Merging from such
 * a commit would undo them, so a commit counts only if it has the tree that its message names.
 * @param {Git} git
 * @param {string} version
 */
export function findRelease(git, version) {
  const commits = ["HEAD", `refs/payonce/${version}`].flatMap((start) => {
    const format = "--format=%H %T %s %(trailers:key=Untouched-Tree,valueonly,separator=)";
    return git.ask("log", "--grep=^Untouched-Tree: ", format, start, "--")?.split("\n") ?? [];
  });
  const releases = commits.map((line) => line.match(/^(\w+) (\w+) PayOnce (\S+) \2$/));
  return releases.find((match) => match?.[3] === version)?.[1];
}

/**
 * Makes a new shop's first commit, but adds none to a branch that was there before.
 * @param {string} folder
 * @param {string} version
 * @returns {string} What to tell the owner.
 */
export function startHistory(folder, version) {
  const git = gitIn(folder);
  try {
    const isInRepository = git.ask("rev-parse", "--is-inside-work-tree") === "true";
    const isCovered = isInRepository && !git.ask("check-ignore", "package.json");
    if (!isCovered && !existsSync(join(folder, ".git"))) git.run(["init"]);
    const commit = commitRelease(git, { tree: storeTree(git, folder), version });
    if (git.ask("rev-parse", "--show-prefix") || git.ask("rev-parse", "--verify", "HEAD")) {
      return "It is in a git repository that was there before, so commit it when you like.";
    }
    git.run(["reset", "--quiet", commit]);
    return "It is a git repository, so it can take new releases: see docs/updating.md.";
  } catch (error) {
    const reason = /** @type {Error} */ (error).message;
    return `It has no git history (${reason}), so its first update needs --from: see docs/updating.md.`;
  }
}
