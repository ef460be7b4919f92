import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { startSimulator } from "@/simulator";
import { nextScript } from "../support/app-server";
import { lanHost } from "../support/chromium";
import { projectRoot } from "../support/environment";
import { reservePort } from "../support/ports";
import { type ManagedProcess, startProcess, waitUntilReady } from "../support/processes";
import { expectAccessible } from "./accessibility";
import { test } from "./fixtures";
import { button, payButton, receiptHeading } from "./shopper";
import { trySimulatorPage } from "./simulator-page";

// With no lockfile of its own, the copy uses the project's node_modules.
const SOURCES = [
  ...["app", "drizzle", "lib", "server", "simulator"],
  ...["instrumentation.ts", "next.config.js", "package.json", "proxy.ts", "tsconfig.json"],
];

let copy: string;
let server: ManagedProcess | undefined;

test.beforeEach(() => {
  mkdirSync(join(projectRoot, ".cache"), { recursive: true });
  copy = mkdtempSync(join(projectRoot, ".cache", "dev-"));
  for (const name of SOURCES)
    cpSync(join(projectRoot, name), join(copy, name), { recursive: true });
});

test.afterEach(async () => {
  await server?.end("SIGINT");
  rmSync(copy, { recursive: true, force: true, maxRetries: 5 });
});

async function startDevServer(port: number) {
  const args = [join(projectRoot, nextScript), "dev", "-H", "127.0.0.1", "-p", String(port)];
  // SIGINT, because `next dev` must live long enough to end the server that it forks.
  server = startProcess(process.execPath, args, { cwd: copy, orphanSignal: "INT" });
  await waitUntilReady("next dev", server, () =>
    fetch(`http://127.0.0.1:${port}/api/health`).then(
      (reply) => reply.ok,
      () => false,
    ),
  );
  // On a busy machine, compiling this route outlasts the 15 s that the page gives a request.
  await fetch(`http://127.0.0.1:${port}/api/trpc/catalog.list`);
}

/** The simulator's file takes one process at a time, so this ends the dev server first. */
async function chargedAmounts(): Promise<number[]> {
  await server?.end("SIGINT");
  const simulator = await startSimulator({ stateFile: join(copy, ".data", "simulator.json") });
  await simulator.close();
  return simulator.charges().map((charge) => charge.amount);
}

test("plain `next dev` sells to a phone over http, through any fault, and remembers it after a restart", async ({
  page,
}) => {
  test.slow();
  page.setDefaultTimeout(90_000);
  const port = await reservePort();
  await startDevServer(port);
  await page.setViewportSize({ width: 375, height: 700 });
  await page.goto(`http://${lanHost}:${port}`);
  expect(await page.evaluate(() => typeof crypto.randomUUID)).toBe("undefined");
  await expect(page.getByText(/Payments are simulated.*\.data\//)).toBeVisible();
  await expect(page.getByRole("banner")).toHaveCSS("position", "sticky");

  await button(page, "Add to cart Field Guide").click();
  await page.getByRole("link", { name: "Check out" }).click();
  await page.getByLabel("Email").fill("buyer@example.com");
  await button(page, "Succeeds").click();
  await payButton(page).click();
  await expect(receiptHeading(page)).toBeVisible();

  const receiptUrl = page.url();
  await page.getByRole("link", { name: "Inbox" }).click();
  const mail = page.getByRole("article").filter({ hasText: "Your receipt for PayOnce order" });
  await expect(mail).toContainText(/To buyer@example.com.*Total: \$19.00/s);
  await expectAccessible(page);
  await mail.getByRole("link").click();
  await expect(receiptHeading(page)).toBeVisible();

  const triedAmounts = await trySimulatorPage(page, `http://127.0.0.1:${port}`);

  // An open page reloads itself when the dev server comes back, which would race with `goto`.
  await page.goto("about:blank");
  await server?.end("SIGINT");
  await startDevServer(port);
  await page.goto(receiptUrl);
  await expect(receiptHeading(page)).toBeVisible();

  const demoLogin = `http://127.0.0.1:${port}/api/demo/staff`;
  expect((await fetch(demoLogin, { method: "POST" })).status, "with no Origin").toBe(403);
  await button(page, "Open the console").click();
  await expect(page).toHaveURL(`http://${lanHost}:${port}/admin`);
  await expect(page.getByRole("link", { name: /buyer@example.com/ })).toBeVisible();
  await page.goto(receiptUrl);
  await expect(receiptHeading(page)).toBeVisible();
  expect(await chargedAmounts()).toEqual([1900, ...triedAmounts]);
});
