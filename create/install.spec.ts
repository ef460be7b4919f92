import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, type Page, test } from "@playwright/test";
import { button, CARDS, payWith, receiptHeading } from "@/e2e/browser/shopper";
import { cleanEnvironment, projectRoot } from "@/e2e/support/environment";
import { reservePort } from "@/e2e/support/ports";
import { runIfAbandoned, runProcess, startProcess, waitUntilReady } from "@/e2e/support/processes";
import { startSimulator } from "@/simulator";

const SHOP_NAME = "My Shop";
const GIT_URL = `git+${pathToFileURL(resolve(projectRoot))}`;

let sandbox: string;
let shop: string;

test.beforeEach(() => {
  sandbox = mkdtempSync(join(tmpdir(), "payonce-install-"));
  shop = join(sandbox, SHOP_NAME);
  runIfAbandoned("rm", "-rf", sandbox);
});

test.afterEach(() => rmSync(sandbox, { recursive: true, maxRetries: 5 }));

/** With the whole environment, which may name a proxy, and a cache that starts empty. */
function runInstaller(cwd: string, command: string, ...args: string[]) {
  const env = { ...process.env, npm_config_cache: join(sandbox, "npm-cache") };
  return test.step(`${command} ${args.join(" ")}`, () => runProcess(command, args, { cwd, env }));
}

function runInShop(command: string, ...args: string[]) {
  return test.step(`${command} ${args.join(" ")}`, () => runProcess(command, args, { cwd: shop }));
}

async function installFrom(address: string) {
  const printed = await runInstaller(sandbox, "npx", "--yes", address, SHOP_NAME);
  expect(printed).toContain(`cd '${SHOP_NAME}'`);
  const lockedVersions = () =>
    readFileSync(join(shop, "package-lock.json"), "utf8").match(/"version": .*/g);
  const tested = lockedVersions();
  await runInstaller(shop, "npm", "install");
  expect(lockedVersions()).toEqual(tested);
}

async function withDevServer(visit: (url: string) => Promise<void>) {
  const port = await reservePort();
  const url = `http://127.0.0.1:${port}`;
  const server = startProcess("npm", ["run", "dev", "--", "-H", "127.0.0.1"], {
    cwd: shop,
    env: cleanEnvironment({ PORT: String(port) }),
    // A group of its own, since only a signal to the whole group reaches the server behind npm.
    detached: true,
  });

  const cancelCleanUp = runIfAbandoned("/bin/sh", "-c", `kill -s INT -- -${server.pid}`);
  try {
    await waitUntilReady("npm run dev", server, () =>
      fetch(`${url}/api/trpc/catalog.list`).then(
        (reply) => reply.ok,
        () => false,
      ),
    );
    await visit(url);
  } finally {
    if (!server.hasEnded()) process.kill(-server.pid, "SIGINT");
    await server.exited;
    cancelCleanUp();
  }
}

async function expectToSell(page: Page) {
  await test.step("npm run dev, and a payment", () =>
    withDevServer(async (url) => {
      await page.goto(url);
      await button(page, "Add to cart Field Guide").click({ timeout: 90_000 });
      await page.getByRole("link", { name: "Check out" }).click({ timeout: 90_000 });
      await payWith(page, CARDS.good);
      await expect(receiptHeading(page)).toBeVisible({ timeout: 90_000 });
    }));
  const simulator = await startSimulator({ stateFile: join(shop, ".data", "simulator.json") });
  await simulator.close();
  expect(simulator.charges().map((charge) => charge.amount)).toEqual([1900]);
}

async function pack() {
  const name = await runInstaller(projectRoot, "npm", "pack", "-s", "--pack-destination", sandbox);
  return `file:${join(sandbox, name.trim())}`;
}

test("a shop from a tarball takes a payment, and keeps its secrets out of git", async ({
  page,
}) => {
  await installFrom(await pack());
  cpSync(join(shop, ".env.example"), join(shop, ".env"));
  await expectToSell(page);

  const status = await runInShop("git", "status", "--short", "--ignored");
  const lines = ["!! .env", "!! .data/", "!! .next/", "!! node_modules/"];
  expect(status.split("\n")).toEqual(expect.arrayContaining(lines));
  expect(status).not.toContain("??");
});

test("a shop from a git URL takes a payment", async ({ page }) => {
  await installFrom(GIT_URL);
  await expectToSell(page);
});

test("a new shop passes its own checks, outside a git repository", async () => {
  await installFrom(await pack());
  rmSync(join(shop, ".git"), { recursive: true });
  for (const script of ["lint", "typecheck", "build"]) await runInShop("npm", "run", script);
  await runInShop("npm", "test", "--", "vitest", "server/runtime/settings", "e2e/support/shop");
  await runInShop("npm", "test", "--", "playwright", "clicks", "--grep", "double");
});

test("a shop made by 0.3.0, with a table of its own, takes this release and keeps its rows", async () => {
  const old = `${GIT_URL}#6effd9b`;
  await installFrom(old);
  mkdirSync(join(shop, "server/bookings"));
  writeFileSync(
    join(shop, "server/bookings/schema.ts"),
    `import { pgTable, uuid } from "drizzle-orm/pg-core";
import { customers } from "@/server/auth/schema";
export const bookings = pgTable("bookings", { customerId: uuid().references(() => customers.id) });`,
  );
  await runInShop("npm", "run", "db:generate");
  await runInShop("npm", "run", "seed");
  await runInShop("git", "init");
  await runInShop("git", "add", ".");
  const owner = ["-c", "user.name=Owner", "-c", "user.email=owner@example.com"];
  await runInShop("git", ...owner, "commit", "-m", "Shop");

  await runInstaller(shop, "npx", "--yes", await pack(), "--update", "--from", old);
  await runInstaller(shop, "npm", "ci");
  expect(await runInShop("npm", "run", "db:generate")).toContain("No schema changes");
  await runInShop("npm", "run", "migrate");
  const query = "select name from products left join bookings on false left join parcels on false";
  expect(await runInShop("npm", "run", "sql", "--", query)).toContain("Field Guide");
});
