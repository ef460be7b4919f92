import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { projectRoot } from "@/e2e/support/environment";

/** A path's text, or its JSON. Null deletes it. */
type Files = Record<string, string | object | null>;

const REAL_FILES = ["create", ".gitignore", "server/cli/generate.ts", "server/cli/merge-json.js"];

export const read = (...path: string[]) => fs.readFileSync(join(...path), "utf8");
export const readJson = (...path: string[]) => JSON.parse(read(...path));

export function write(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    fs.mkdirSync(dirname(path), { recursive: true });
    const text = typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`;
    if (content === null) fs.rmSync(path, { force: true });
    else fs.writeFileSync(path, text);
  }
}

export function manifests(fields: object, dependencies: Record<string, string>): Files {
  const entries = Object.entries(dependencies).map(([name, version]) => [
    `node_modules/${name}`,
    { version, integrity: `of ${version}` },
  ]);
  const { name, version } = fields as Record<string, string>;
  const packages = { "": { name, version, dependencies }, ...Object.fromEntries(entries) };
  return {
    "package.json": { ...fields, dependencies },
    "package-lock.json": { name, version, packages },
  };
}

/** A folder for tiny releases that have the real scaffolder, where git knows no user. */
export function createSandbox() {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "payonce-update-")));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  write(root, { ".gitconfig": "[user]\nuseConfigOnly = true\n[merge]\nff = only\n" });
  const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: "1" };
  const owner = ["-c", "user.name=Owner", "-c", "user.email=owner@example.com"];
  const git = (cwd: string, ...args: string[]) =>
    execFileSync("git", [...owner, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();

  function release(version: string, files: Files = {}, dependencies = { a: "1.0.0" }) {
    const folder = fs.mkdtempSync(join(root, `payonce-${version}-`));
    for (const path of REAL_FILES) {
      fs.cpSync(join(projectRoot, path), join(folder, path), { recursive: true });
    }
    const packed = {
      main: "package-lock.json",
      files: ["create", "drizzle", "server", ".gitignore"],
    };
    write(folder, {
      ...manifests(
        { name: "payonce", version, type: "module", ...packed, scripts: {} },
        dependencies,
      ),
      "create/shop-readme.md": `Made from ${version}\n`,
      "drizzle/meta/_journal.json": { entries: [] },
      "server/page.ts": `// ${version}\n\n\n\n// The end\n`,
      ...files,
    });
    const run = (args: string[], settings = {}) =>
      spawnSync(process.execPath, [join(folder, "create/index.js"), ...args], {
        cwd: root,
        env: { ...env, ...settings },
        encoding: "utf8",
      });
    return { folder, run };
  }

  function commit(folder: string, files: Files = {}) {
    write(folder, files);
    git(folder, "add", "--all");
    git(folder, "commit", "--allow-empty", "-m", "The owner's work");
  }

  return { root, shop: join(root, "my-shop"), git, release, commit };
}
