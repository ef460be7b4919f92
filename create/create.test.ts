import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { cleanEnvironment, projectRoot } from "@/e2e/support/environment";
import { outputOf, runProcess } from "@/e2e/support/processes";
import { packageNameFor } from "./manifest.js";

const LOCAL_FILES = [
  ...[".env", ".env.production", "server/.env.local", ".npmrc", "notes.txt"],
  ...[".data/secret", "bench/.data/secret", ".next/BUILD_ID", "bench/.next/BUILD_ID"],
  ...[".cache/trace", "e2e/.cache/trace", "node_modules/a/a.js", "bench/node_modules/a/a.js"],
];

const sandbox = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "payonce-create-")));
const clone = join(sandbox, "clone");
const installed = join(sandbox, "node_modules/payonce");
const unpacked = join(sandbox, "package");

const read = (...path) => fs.readFileSync(join(...path), "utf8");
const readJson = (...path) => JSON.parse(read(...path));
const newFolder = () => fs.mkdtempSync(join(sandbox, "cwd-"));
const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => !path.startsWith(".git/") && fs.statSync(join(folder, path)).isFile())
    .sort();

function write(path, text = "private") {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text);
}

function create(args, cwd, from = installed) {
  const script = join(from, "create/index.js");
  return spawnSync(process.execPath, [script, ...args], { cwd, encoding: "utf8" });
}

function npm(cwd, ...args) {
  const env = cleanEnvironment({ npm_config_cache: join(sandbox, "npm-cache") });
  return runProcess("npm", [...args, "--offline", "--silent"], { cwd, env });
}

beforeAll(async () => {
  // A clone that has been worked in.
  fs.cpSync(projectRoot, clone, {
    recursive: true,
    filter: (path) =>
      !/(^|\/)(node_modules|\.(git|next|cache|data|env(?!\.example).*))$/.test(
        relative(projectRoot, path),
      ),
  });
  for (const path of LOCAL_FILES) write(join(clone, path), "; private");
  const tarball = (await npm(clone, "pack", "--pack-destination", sandbox)).trim();
  await runProcess("tar", ["xzf", tarball], { cwd: sandbox });

  // As npm unpacks it. `npm run test:install` has npm itself do so.
  fs.cpSync(unpacked, installed, { recursive: true });
  fs.renameSync(join(installed, ".gitignore"), join(installed, ".npmignore"));
});

afterAll(() => fs.rmSync(sandbox, { recursive: true }));

test("the tarball has no secret, data, build or installed package", () => {
  expect(LOCAL_FILES.filter((path) => fs.existsSync(join(unpacked, path)))).toEqual([]);
});

test("`files` in package.json leaves out no code or configuration that git tracks", () => {
  const tracked = outputOf("git", "ls-tree", "--name-only", "HEAD")?.split("\n") ?? [];
  const needed = tracked.filter((name) => !/^\.|\.md$/.test(name));
  expect(needed.filter((name) => !fs.existsSync(join(unpacked, name)))).toEqual([]);
});

describe("a new shop", () => {
  const shop = join(sandbox, "shops/Zoë's Café");
  let result;
  beforeAll(() => {
    result = create(["shops/Zoë's Café"], sandbox);
  });

  test("comes with next steps that a shell takes", async () => {
    expect(result).toMatchObject({ status: 0, stderr: "" });
    const [, cd] = result.stdout.match(/ {2}(cd .*)\n {2}npm install\n {2}npm run dev\n/);
    expect(await runProcess("sh", ["-c", `${cd} && pwd`], { cwd: sandbox })).toBe(`${shop}\n`);
  });

  test("has every file of the project but the scaffolder's", () => {
    const folders = new Set(filesIn(shop).map((path) => path.split("/")[0]));
    const expected = filesIn(clone).filter(
      (path) => folders.has(path.split("/")[0]) && !LOCAL_FILES.includes(path),
    );
    expect(filesIn(shop)).toEqual(expected.filter((path) => path !== "docs/starter.md"));
    expect(folders).not.toContain("create");
    for (const path of [
      ".gitignore",
      ".env.example",
      ".github/workflows/test.yml",
      "biome.json",
      "Dockerfile",
      ".dockerignore",
    ]) {
      expect(read(shop, path)).toBe(read(projectRoot, path));
    }
  });

  test("has its own package.json, with the tested versions", () => {
    const manifest = readJson(shop, "package.json");
    const { dependencies, devDependencies, engines } = readJson(projectRoot, "package.json");
    const shared = { name: "zoes-cafe", version: "0.1.0", dependencies, devDependencies, engines };
    expect(manifest).toMatchObject({ ...shared, private: true });
    for (const field of ["bin", "main", "files"]) expect(manifest).not.toHaveProperty(field);
    expect(JSON.stringify(manifest)).not.toContain("create/");

    const lockfile = readJson(projectRoot, "package-lock.json");
    expect(readJson(shop, "package-lock.json")).toEqual({
      ...lockfile,
      name: shared.name,
      version: shared.version,
      packages: { ...lockfile.packages, "": shared },
    });
  });

  test("has its owner's README, whose links lead somewhere", () => {
    const readme = read(shop, "README.md");
    expect(readme).toMatch(/^# zoes-cafe\n.*npm install && npm run dev/s);
    const links = [...readme.matchAll(/\]\(([^)#]+)/g)].map(([, path]) => path);
    expect(links).toContain("docs/settings.md");
    expect(links.filter((path) => !fs.existsSync(join(shop, path)))).toEqual([]);
  });

  test("is committed whole, and the same release from a clone has nothing to merge", () => {
    expect(outputOf("git", "-C", shop, "status", "--short", "--ignored")).toBe("");
    const stdout = expect.stringContaining("already has");
    expect(create(["--update"], shop, clone)).toMatchObject({ status: 0, stdout });
  });

  test("is the same when made from a clone that has been worked in", () => {
    const folder = newFolder();
    expect(create(["."], folder, clone).status).toBe(0);
    expect(filesIn(folder)).toEqual(filesIn(shop));
  });
});

test("`.` fills an empty repository, and needs no cd", () => {
  const folder = newFolder();
  write(join(folder, ".git/HEAD"));
  const { status, stdout } = create(["."], folder);
  expect(status).toBe(0);
  expect(stdout).not.toContain("  cd ");
  expect(filesIn(folder)).toContain("package.json");
  expect(read(folder, ".git/HEAD")).toBe("private");
});

test.each([
  [["taken"], "taken is not empty: it has .env."],
  [["."], "is not empty: it has taken."],
  [["taken/.env"], ".env is a file."],
  [[], "Name a folder"],
  [[" "], "Name a folder"],
  [["My", "Shop"], "Put quotes around spaces: 'My Shop'"],
  [["taken", "--update"], "taken is not a PayOnce shop"],
  [["shop", "--from", "taken"], "--from needs an address, and --update"],
  [["shop", "--force"], 'no option named "force"'],
])("%j is refused, and changes nothing", (args, reason) => {
  const folder = newFolder();
  write(join(folder, "taken/.env"));
  expect(create(args, folder)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(reason),
  });
  expect(fs.readdirSync(folder, { recursive: true })).toEqual(["taken", "taken/.env"]);
  expect(read(folder, "taken/.env")).toBe("private");
});

test.each(["new/shop", "."])("a copy to %s that fails leaves nothing behind", (target) => {
  fs.rmSync(join(unpacked, "proxy.ts"), { force: true });
  const folder = newFolder();
  const stderr = expect.stringContaining("proxy.ts");
  expect(create([target], folder, unpacked)).toMatchObject({ status: 1, stderr });
  expect(fs.readdirSync(folder)).toEqual([]);
});

test("--help makes nothing", () => {
  const folder = newFolder();
  const stdout = expect.stringMatching(/^Usage/);
  expect(create(["shop", "--help"], folder)).toMatchObject({ status: 0, stdout });
  expect(fs.readdirSync(folder)).toEqual([]);
});

test.each([
  ["my_shop.v2", "my_shop.v2"],
  ["My Shop (2)", "my-shop-2"],
  [".Tea & Cake_", "tea-cake"],
  ["茶屋", "shop"],
  ["http", "http-shop"],
  ["node_modules", "node_modules-shop"],
  ["a".repeat(250), "a".repeat(214)],
])("folder name %# becomes one that npm accepts", (folder, name) => {
  expect(packageNameFor(folder)).toBe(name);
});

test("the scaffolder's JavaScript passes the strict type check", async () => {
  const tsc = ["node_modules/typescript/bin/tsc", "--project", "create"];
  expect(await runProcess(process.execPath, tsc)).toBe("");
});
