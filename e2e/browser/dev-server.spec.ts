import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { startSimulator } from "@/simulator";
import { nextScript } from "../support/app-server";
import { lanHost } from "../support/chromium";
import { isLongRun, projectRoot } from "../support/environment";
import { OUTSIDERS, sendAs } from "../support/outsiders";
import { reservePort } from "../support/ports";
import { type ManagedProcess, startProcess, waitUntilReady } from "../support/processes";
import { expectAccessible } from "./accessibility";
import { test } from "./fixtures";
import { button, payButton, receiptHeading } from "./shopper";
import { openCheckout, trySimulatorPage } from "./simulator-page";

// With no lockfile of its own, the copy uses the project's node_modules.
const SOURCES = [
  ...["app", "drizzle", "lib", "packages", "server", "simulator"],
  ...["instrumentation.ts", "next.config.js", "package.json", "proxy.ts", "tsconfig.json"],
];

let copy: string;
let server: ManagedProcess | undefined;

// These two would start the production shop, which nothing here visits.
test.use({ baseURL: "", stripe: null });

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
  // The first request that connects arrives before the app has started.
  let startPage: Response | undefined;
  await waitUntilReady("next dev", server, async () => {
    startPage = await fetch(`http://127.0.0.1:${port}`).catch(() => undefined);
    return startPage !== undefined;
  });
  expect(await startPage?.text()).toContain("Open the console");
  // On a busy machine, compiling these routes outlasts the 15 s that the page gives a request.
  await fetch(`http://127.0.0.1:${port}/api/simulator/none`);
  await fetch(`http://127.0.0.1:${port}/api/trpc/catalog.list`);
}

/** The simulator's file takes one process at a time, so this ends the dev server first. */
async function chargedAmounts(): Promise<number[]> {
  await server?.end("SIGINT");
  const simulator = await startSimulator({ stateFile: join(copy, ".data", "simulator.json") });
  await simulator.close();
  return simulator.charges().map((charge) => charge.amount);
}

/** All that the server sends a page. React's debug data comes over the WebSocket, in binary. */
function recordTraffic(page: Page): () => Promise<string> {
  const parts: Promise<string>[] = [];
  page.on("response", (reply) => {
    if (!reply.url().includes("/_next/")) parts.push(reply.text().catch(() => ""));
  });
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => parts.push(Promise.resolve(String(payload)))),
  );
  return async () => (await Promise.all(parts)).join("");
}

async function expectToolsClosedToOutsiders(port: number) {
  const asks: [string, object?][] = [
    ["GET /inbox"],
    ["GET /simulator"],
    ["GET /api/simulator/lab"],
    ["POST /api/simulator/lab", { do: "switch", name: "slow", isOn: true }],
    ["POST /api/demo/staff"],
  ];
  for (const [name, caller] of Object.entries(OUTSIDERS)) {
    for (const [line, body] of asks) {
      const { status, text } = await sendAs(caller, port, line, body);
      expect([status, text.includes("buyer@example.com")], `${name}: ${line}`).toEqual([
        404,
        false,
      ]);
    }
  }
}

/** The bank's page must be on the address that the phone knows, and its secrets in no log. */
async function payAtTheBank(phone: Page, origin: string) {
  phone.setDefaultTimeout(90_000);
  await phone.goto(origin);
  await openCheckout(phone, 6);
  await phone.getByLabel("Email").fill("redirected@example.com");
  await phone.getByRole("radio", { name: "PayPal" }).check();
  await payButton(phone).click();
  await phone.waitForURL(`${origin}/api/simulator/bank/*`);
  const bankSecret = phone.url().split("/").at(-1);
  await phone.getByRole("button", { name: "Approve", exact: true }).click();
  await phone.waitForURL(`${origin}/orders/*`);
  await expect(receiptHeading(phone)).toBeVisible();
  expect(server?.logs()).toContain("GET /payments/");
  expect([bankSecret, "_secret_"].filter((it) => server?.logs().includes(it))).toEqual([]);
  await phone.close();
}

test("plain `next dev` sells to a phone over http, keeps its tools for its own machine, and remembers it all after a restart", async ({
  page,
}) => {
  test.slow();
  page.setDefaultTimeout(90_000);
  const port = await reservePort();
  await startDevServer(port);
  const sentToPhone = recordTraffic(page);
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
  await expect(page.getByLabel("Shop mode").locator("a, button")).toHaveCount(0);
  const secret = readFileSync(join(copy, ".data", "secret"), "utf8");
  const traffic = await sentToPhone();
  expect(traffic, "debug data names components").toContain("ModeBanner");
  expect([secret, "sk_test_simulator"].filter((it) => traffic.includes(it))).toEqual([]);

  await page.goto(`http://localhost:${port}`);
  await page.getByRole("link", { name: "Inbox" }).click();
  const mail = page.getByRole("article").filter({ hasText: "Your receipt for PayOnce order" });
  await expect(mail).toContainText(/To buyer@example.com.*Total: \$19.00/s);
  await expectAccessible(page);
  await mail.getByRole("link").click();
  await expect(receiptHeading(page)).toBeVisible();

  await payAtTheBank(await page.context().newPage(), `http://${lanHost}:${port}`);
  const triedAmounts = isLongRun ? await trySimulatorPage(page, `http://127.0.0.1:${port}`) : [];
  const ownReceiptUrl = page.url();
  await expectToolsClosedToOutsiders(port);

  // An open page reloads itself when the dev server comes back, which would race with `goto`.
  await page.goto("about:blank");
  await server?.end("SIGINT");
  await startDevServer(port);
  await page.goto(receiptUrl);
  await expect(receiptHeading(page)).toBeVisible();

  const demoLogin = `http://127.0.0.1:${port}/api/demo/staff`;
  expect((await fetch(demoLogin, { method: "POST" })).status, "with no Origin").toBe(403);
  await page.goto(`http://localhost:${port}`);
  await button(page, "Open the console").click();
  await expect(page).toHaveURL(`http://localhost:${port}/admin`);
  await expect(page.getByRole("link", { name: /buyer@example.com/ })).toBeVisible();
  await page.goto(ownReceiptUrl);
  await expect(receiptHeading(page)).toBeVisible();
  expect(await chargedAmounts()).toEqual([1900, 11400, ...triedAmounts]);
});
