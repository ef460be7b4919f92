// The tarball, in a fresh app outside the checkout that has the README's example for each driver.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { createTRPCClient, httpLink } from "@trpc/client";
import { buildSync } from "esbuild";
import superjson from "superjson";
import { createDatabase } from "@/e2e/support/database";
import { projectRoot } from "@/e2e/support/environment";
import { reservePort } from "@/e2e/support/ports";
import { startPostgres } from "@/e2e/support/postgres";
import { startProcess, waitUntilReady } from "@/e2e/support/processes";

const DRIVERS = ["postgres-js", "node-postgres", "pglite"];
const APP_PACKAGES = [
  ...["@trpc/client", "@trpc/server", "drizzle-orm", "drizzle-kit", "zod", "superjson"],
  ...["postgres", "pg", "@electric-sql/pglite", "react", "react-dom"],
  ...["typescript", "@types/node", "@types/react", "@types/react-dom"],
];

const source = join(projectRoot, "packages/trpc");
const read = (...path: string[]) => readFileSync(join(...path), "utf8");
let app: string;
let postgres: Awaited<ReturnType<typeof startPostgres>>;
const servers: ReturnType<typeof startProcess>[] = [];

const run = (command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd: app, stdio: "inherit" });

function writeApp(driver: string) {
  mkdirSync(join(app, "src", driver), { recursive: true });
  for (const folder of ["example", "test/packed"]) {
    for (const name of readdirSync(join(source, folder))) {
      const code = read(source, folder, name)
        .replace("drizzle-orm/postgres-js", `drizzle-orm/${driver}`)
        .replace(/(from "\.\/[\w-]+)"/g, '$1.js"');
      writeFileSync(join(app, "src", driver, name), code);
    }
  }
}

function compile(options: object) {
  const compilerOptions = {
    ...{ strict: true, noUncheckedIndexedAccess: true, target: "es2022", jsx: "react-jsx" },
    // Drizzle's own declarations name drivers that are not installed.
    ...{ types: ["node"], skipLibCheck: true, rootDir: "src", outDir: "out", ...options },
  };
  writeFileSync(join(app, "tsconfig.json"), JSON.stringify({ compilerOptions, include: ["src"] }));
  run("npx", "tsc");
}

test.describe.configure({ mode: "serial" });

test.beforeAll(async () => {
  // It downloads the app's packages.
  test.setTimeout(10 * 60_000);
  app = mkdtempSync(join(tmpdir(), "payonce-package-"));
  postgres = await startPostgres();
  const { dependencies, devDependencies } = JSON.parse(read(projectRoot, "package.json"));
  const versions = { ...dependencies, ...devDependencies };
  writeFileSync(join(app, "package.json"), JSON.stringify({ private: true, type: "module" }));
  run("npm", "pack", source, "--silent");
  const tarball = readdirSync(app).find((name) => name.endsWith(".tgz"));
  const packages = APP_PACKAGES.map((name) => `${name}@${versions[name]}`);
  run(
    "npm",
    "install",
    "--no-audit",
    "--strict-peer-deps",
    `./${tarball}`,
    "@types/pg@8",
    ...packages,
  );
  for (const driver of DRIVERS) writeApp(driver);
  compile({ module: "nodenext" });
  run(
    "npx",
    "drizzle-kit",
    "generate",
    "--dialect=postgresql",
    "--schema=src/pglite/schema.ts",
    "--name=tables",
  );
});

test.afterEach(() => Promise.all(servers.splice(0).map((server) => server.end("SIGKILL"))));

test.afterAll(async () => {
  await postgres?.stop();
  rmSync(app, { recursive: true, force: true });
});

/** Processes on one new database. The first creates the tables that drizzle-kit generated. */
async function startServers(driver: string, count: number): Promise<string[]> {
  const DATABASE_URL = driver === "pglite" ? "memory://" : (await createDatabase(postgres.url)).url;
  const urls = [];
  while (urls.length < count) {
    const PORT = String(await reservePort());
    const env = { DATABASE_URL, PORT, IDEMPOTENCY_SECRET: "a-secret-that-only-this-test-uses" };
    const first = urls.length === 0 && { MIGRATION: read(app, "drizzle/0000_tables.sql") };
    const server = startProcess(process.execPath, [`out/${driver}/server.js`], {
      cwd: app,
      env: { ...env, ...first },
    });
    servers.push(server);
    await waitUntilReady(driver, server, () => server.logs().includes("Listening"));
    urls.push(`http://127.0.0.1:${PORT}`);
  }
  return urls;
}

const bookingsAt = async (url: string) => (await fetch(`${url}/bookings`)).json();

test("its types hold under strict, also as a bundler resolves them", () => {
  expect(() =>
    compile({ module: "esnext", moduleResolution: "bundler", noEmit: true }),
  ).not.toThrow();
});

test("it imports only itself, Node and what it declares, and keeps its directive", () => {
  const installed = join(app, "node_modules/@payonce/trpc");
  const { dependencies, peerDependencies } = JSON.parse(read(installed, "package.json"));
  const imported = readdirSync(join(installed, "dist"), { recursive: true, encoding: "utf8" })
    .filter((name) => /\.[jt]s$/.test(name))
    .flatMap((name) => [
      ...read(installed, "dist", name).matchAll(/(?:from |import ?\(?)"([^"]+)"/g),
    ])
    .map(([, path]) => path)
    .filter((path) => !/^(node:|\.\/|\.\.\/\w)/.test(path))
    .map((path) => path.match(/^(@[^/]*\/)?[^/]+/)[0]);
  expect(new Set(imported)).toEqual(new Set(Object.keys({ ...dependencies, ...peerDependencies })));
  expect(read(installed, "dist/react.js")).toMatch(/^"use client"/);
});

for (const driver of DRIVERS) {
  test(`on ${driver}, 50 duplicates make 1 row and 1 answer, whose Date survives`, async () => {
    const urls = await startServers(driver, driver === "pglite" ? 1 : 2);
    const replies: { text: string; isReplay: boolean }[] = [];
    async function recorded(...request: Parameters<typeof fetch>) {
      const response = await fetch(...request);
      const isReplay = response.headers.has("idempotent-replayed");
      replies.push({ text: await response.clone().text(), isReplay });
      return response;
    }
    const clients = urls.map((url) =>
      createTRPCClient({
        links: [httpLink({ url: `${url}/trpc`, transformer: superjson, fetch: recorded })],
      }),
    );
    const startsAt = new Date("2030-01-02T03:04:05.678Z");
    const input = { idempotencyKey: "one-click", room: "attic", startsAt };
    const answers = await Promise.all(
      Array.from({ length: 50 }, (_, index) => clients[index % urls.length].book.mutate(input)),
    );
    expect(answers).toStrictEqual(Array(50).fill({ id: 1, startsAt }));
    expect(new Set(replies.map((it) => it.text)).size).toBe(1);
    expect(replies.filter((it) => it.isReplay)).toHaveLength(49);
    expect(await bookingsAt(urls[0])).toHaveLength(1);
  });
}

test("the button books once through a double click, lost replies and a reload", async ({
  page,
}) => {
  const entryPoints = [join(app, "out/postgres-js/page.js")];
  buildSync({ entryPoints, bundle: true, format: "esm", outfile: join(app, "page.js") });
  const [url] = await startServers("postgres-js", 1);
  let lostReplies = 0;
  await page.route("**/trpc/**", async (route) => {
    await route.fetch();
    await route.abort();
    lostReplies++;
  });
  await page.goto(url);
  await page.getByRole("button", { name: "Book" }).dblclick();
  await expect.poll(() => lostReplies).toBeGreaterThan(1);
  await expect(page.getByRole("button", { name: "Book" })).toBeDisabled();

  await page.goto("about:blank");
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await page.goto(url);
  const [{ startsAt }] = await bookingsAt(url);
  await expect(page.getByText(`Booked for ${startsAt}`)).toBeVisible();
  expect(await bookingsAt(url)).toHaveLength(1);
});
