import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createSandbox, manifests, read, readJson, write } from "./made-up-releases";

const MERGED = { status: 0, stdout: expect.stringContaining("Merged PayOnce"), stderr: "" };
const refused = (reason) => ({ status: 1, stderr: expect.stringContaining(reason) });
const ownPage = (version) => `// ${version}\n\n\n\n// The owner's end\n`;
const OWN_EDIT = { "server/page.ts": ownPage("1.0.0") };

/** With a shop of release 1.0.0 that its owner has edited. */
function withShop() {
  const sandbox = createSandbox();
  const first = sandbox.release("1.0.0", { "server/old/a.ts": "a\n" });
  expect(first.run([sandbox.shop]).stdout).toContain("can take new releases");
  sandbox.commit(sandbox.shop, OWN_EDIT);
  return { ...sandbox, first };
}

test("a shop takes two releases, the second in a teammate's clone, and keeps what is its own", () => {
  const { root, shop, git, release, commit } = withShop();
  const own = { ...readJson(shop, "package.json"), name: "tea", version: "7.0.0" };
  const files = manifests(own, { a: "1.0.0", b: "5.0.0" });
  files["package-lock.json"].packages["node_modules/a"].resolved = "a-1.0.0.tgz";
  commit(shop, { ...files, "README.md": "Ours\n", "server/old/own.ts": "own\n" });

  const moved = { "server/new/a.ts": "a\n" };
  expect(release("1.9.0", moved, { a: "2.0.0" }).run([shop, "--update"])).toMatchObject(MERGED);
  git(root, "clone", shop, "clone");
  const clone = join(root, "clone");
  expect(release("1.10.0", moved, { a: "3.0.0" }).run([clone, "--update"])).toMatchObject(MERGED);

  const expected = manifests({ ...own, payonceRelease: "1.10.0" }, { a: "3.0.0", b: "5.0.0" });
  for (const [path, json] of Object.entries(expected)) expect(readJson(clone, path)).toEqual(json);
  expect(read(clone, "README.md")).toBe("Ours\n");
  expect(read(clone, "server/page.ts")).toBe(ownPage("1.10.0"));
  expect(git(clone, "ls-files", "server/old", "server/new", "create").split("\n")).toEqual([
    "server/new/a.ts",
    "server/old/own.ts",
  ]);
  expect(git(clone, "status", "--short")).toBe("");
});

test("an untouched shop in an empty repository becomes what the new release would make", () => {
  const { root, shop, git, release } = createSandbox();
  git(root, "init", shop);
  release("1.0.0").run([shop]);
  const next = release("2.0.0", {}, { a: "2.0.0" });
  expect(next.run([shop, "--update"])).toMatchObject(MERGED);
  next.run(["other/my-shop"]);
  const treeOf = (folder) => git(folder, "rev-parse", "HEAD^{tree}");
  expect(treeOf(shop)).toBe(treeOf(join(root, "other/my-shop")));
});

test("a shop inside another repository adds no commit to it, and then updates only itself", () => {
  const { root, git, release, commit } = createSandbox();
  const [outer, shop] = [join(root, "outer"), join(root, "outer/apps/shop")];
  git(root, "init", outer);
  commit(outer, { "server/page.ts": "The outer one's\n" });
  release("1.0.0").run([shop]);
  expect(git(outer, "rev-list", "--count", "HEAD")).toBe("1");
  expect(existsSync(join(shop, ".git"))).toBe(false);

  const own = manifests(readJson(shop, "package.json"), { a: "1.0.0", b: "5.0.0" });
  commit(shop, { ...OWN_EDIT, ...own });
  for (const version of ["2.0.0", "3.0.0"]) {
    const next = release(version, { "server/new.ts": "new\n" }, { a: version });
    expect(next.run([shop, "--update"])).toMatchObject(MERGED);
  }
  expect(read(shop, "server/page.ts")).toBe(ownPage("3.0.0"));
  expect(readJson(shop, "package.json").dependencies).toEqual({ a: "3.0.0", b: "5.0.0" });
  expect(git(outer, "ls-files", ":!apps/shop")).toBe("server/page.ts");
  expect(read(outer, "server/page.ts")).toBe("The outer one's\n");
});

test("a shop in a folder that another repository ignores gets its own", () => {
  const { root, shop, git, release } = createSandbox();
  git(root, "init");
  write(root, { ".gitignore": "*\n" });
  release("1.0.0").run([shop]);
  expect(git(shop, "log", "--format=%s")).toBe("PayOnce 1.0.0");
});

test("a shop made without git says so, and later updates with --from", () => {
  const { root, shop, git, release, commit } = createSandbox();
  const [first, next] = [release("1.0.0"), release("2.0.0")];
  mkdirSync(join(root, "empty"));
  const noGit = { PATH: join(root, "empty") };
  const stdout = expect.stringContaining("no git history (git is not installed)");
  expect(first.run([shop], noGit)).toMatchObject({ status: 0, stdout });
  expect(next.run([shop, "--update"], noGit)).toMatchObject(refused("install git"));
  expect(next.run([shop, "--update"])).toMatchObject(refused("git init"));

  git(shop, "init");
  commit(shop, OWN_EDIT);
  expect(next.run([shop, "--update"])).toMatchObject(refused("Add --from"));
  const from = (address) => next.run([shop, "--update", "--from", address]);
  expect(from("1.0.0")).toMatchObject(refused("is no PayOnce folder"));
  expect(from(next.folder)).toMatchObject(refused("names PayOnce 2.0.0, but the shop has 1.0.0"));
  expect(from(first.folder)).toMatchObject(MERGED);
  expect(read(shop, "server/page.ts")).toBe(ownPage("2.0.0"));
});

test("an edit that was amended into the release's commit is not taken for PayOnce's", () => {
  const { shop, git, release } = createSandbox();
  release("1.0.0").run([shop]);
  write(shop, OWN_EDIT);
  git(shop, "commit", "--all", "--amend", "--no-edit");
  expect(release("2.0.0").run([shop, "--update"])).toMatchObject(MERGED);
  expect(read(shop, "server/page.ts")).toBe(ownPage("2.0.0"));
});

test("uncommitted work, an older release and the same release change nothing", () => {
  const { shop, git, release, first } = withShop();
  const head = git(shop, "rev-parse", "HEAD");
  expect(first.run([shop, "--update"]).stdout).toContain("already has PayOnce 1.0.0");
  expect(release("0.9.0").run([shop, "--update"])).toMatchObject(refused("newer than 0.9.0"));
  const next = release("2.0.0");
  for (const path of ["server/new.ts", "server/page.ts"]) {
    write(shop, { [path]: "Not committed" });
    expect(next.run([shop, "--update"])).toMatchObject(refused(path));
    expect(read(shop, path)).toBe("Not committed");
  }
  expect(git(shop, "rev-parse", "HEAD")).toBe(head);
});

test("lines that both changed are left to the owner, and do not conflict again", () => {
  const { shop, git, release, commit } = withShop();
  const own = manifests(readJson(shop, "package.json"), { a: "1.5.0" });
  commit(shop, { ...own, "server/old/a.ts": "own\n" });
  const changed = { "server/old/a.ts": "released\n" };
  const result = release("2.0.0", changed, { a: "2.0.0" }).run([shop, "--update"]);
  expect(result).toMatchObject(refused("\n\n  package.json\n  server/old/a.ts\n\n"));

  git(shop, "checkout", "--theirs", "package.json");
  commit(shop, { "server/old/a.ts": "both\n" });
  expect(release("3.0.0", changed, { a: "2.0.0" }).run([shop, "--update"])).toMatchObject(MERGED);
  expect(read(shop, "server/old/a.ts")).toBe("both\n");
});
