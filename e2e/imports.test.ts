import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const refused = [
  ["server/idempotency", "../stripe/gateway"],
  ["server/payments/refunds", "../../orders/orders"],
  ["server/cart", "@/server/trpc/router"],
  ["server/orders", "../services"],
  ["server/orders", "stripe"],
  ["server/db", "../payments/schema"],
  ["server/books", "../trpc/inputs"],
  ["server/jobs", "@/simulator"],
  ["server/trpc", "@/app/_lib/api"],
  ["app/checkout", "@/simulator"],
  ["lib", "@/server/refusal"],
  ["packages/trpc/src", "@/lib/money"],
  ["simulator", "@/lib/money"],
];

const allowed = [
  ["server/payments", "../stripe/gateway"],
  ["server/stripe", "stripe"],
  ["server/orders", "@/lib/money"],
  ["app/checkout", "@/server/trpc/page-caller"],
];

test("the linter refuses an import that points up, and no other", () => {
  const root = mkdtempSync(join(tmpdir(), "payonce-imports-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const name of ["biome.json", "biome.imports.json"]) copyFileSync(name, join(root, name));
  const files = [...refused, ...allowed].map(([folder, target], index) => {
    const file = `${folder}/case-${index}.ts`;
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), `import "${target}";\n`);
    return file;
  });

  const biome = resolve("node_modules/@biomejs/biome/bin/biome");
  const args = [biome, "lint", "--vcs-enabled=false", "--reporter=github"];
  const { stdout } = spawnSync(process.execPath, args, { cwd: root, encoding: "utf8" });
  const reports = stdout.split("\n").filter((line) => line.includes("noRestrictedImports"));
  const reported = files.filter((file) => reports.some((line) => line.includes(file)));
  expect(reported).toEqual(files.slice(0, refused.length));
});
