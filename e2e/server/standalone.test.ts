import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startSimulator } from "@/simulator";
import { password, signIn } from "../support/accounts";
import { startAppServer } from "../support/app-server";
import { createCustomer } from "../support/customer";
import { createDatabase, databaseSettings } from "../support/database";
import { cleanEnvironment, projectRoot } from "../support/environment";
import { atCheckout } from "../support/fixtures";
import { reservePort } from "../support/ports";
import { runProcess, startProcess, waitUntilReady } from "../support/processes";

// No Docker engine is needed: the test does what the Dockerfile's last stage says.
const dockerfile = readFileSync(join(projectRoot, "Dockerfile"), "utf8");
const nodeArgs = (instruction) =>
  JSON.parse(dockerfile.match(new RegExp(`^${instruction} (.*)`, "m"))[1]).slice(1);
const cwd = mkdtempSync(join(tmpdir(), "payonce-standalone-"));

beforeAll(async () => {
  await runProcess("npm", ["run", "postbuild"]);
  const [, built] = dockerfile.match(/^COPY --from=build .*\/app\/(\S+) \.\/$/m);
  cpSync(join(projectRoot, built), cwd, { recursive: true, verbatimSymlinks: true });
});
afterAll(() => rmSync(cwd, { recursive: true }));

test("the standalone build, copied out of the checkout, migrates and takes a payment", async () => {
  const database = await createDatabase();
  onTestFinished(database.drop);
  const simulator = await startSimulator();
  onTestFinished(() => simulator.close());
  const env = cleanEnvironment({
    ...databaseSettings(database.url),
    STRIPE_API_URL: simulator.url,
    STRIPE_SECRET_KEY: simulator.secretKey,
  });
  const run = (script) => runProcess("sh", ["-c", script], { cwd, env });

  expect(await run("npm run migrate")).toContain("The database is up to date.");
  // The audit never migrates, so it would fail in another way without the tables.
  await expect(run("node commands/audit.js")).rejects.toThrow("No server has ever started");
  await run("node commands/seed.js");
  writeFileSync(join(cwd, "password"), password);
  await run("node commands/staff.js owner@shop.example < password");

  const server = await startAppServer({
    databaseUrl: database.url,
    simulator,
    env: { HOSTNAME: "127.0.0.1" },
    command: { args: nodeArgs("CMD"), cwd },
  });
  onTestFinished(server.kill);
  const { url, port } = server;
  await runProcess(process.execPath, nodeArgs("HEALTHCHECK CMD"), {
    env: cleanEnvironment({ PORT: String(port) }),
  });
  const [script] = (await (await fetch(url)).text()).match(/\/_next\/static\/[^"]+\.js/);
  expect((await fetch(url + script)).status).toBe(200);

  const { pay } = await atCheckout({ url, simulator });
  expect((await pay()).data.status).toBe("succeeded");
  expect(simulator.charges()).toHaveLength(1);

  // Pictures need sharp's native library, which tracing could leave behind.
  const staff = createCustomer(url);
  await signIn(staff, "owner@shop.example");
  const create = { width: 8, height: 8, channels: 3, background: "red" };
  const upload = await fetch(`${url}/api/admin/pictures/field-guide`, {
    method: "PUT",
    headers: { origin: url, cookie: staff.cookie() },
    body: await sharp({ create }).png().toBuffer(),
  });
  expect(upload.status).toBe(204);
});

test("on Vercel, neither the proxy nor liveness needs a database", async () => {
  const port = await reservePort();
  const STRIPE_API_URL = `http://127.0.0.1:${await reservePort()}`;
  const env = cleanEnvironment({
    ...{ VERCEL: "1", HOSTNAME: "127.0.0.1", PORT: String(port) },
    ...{ STRIPE_API_URL, STRIPE_SECRET_KEY: "sk_test_unused" },
  });
  const server = startProcess(process.execPath, nodeArgs("CMD"), { cwd, env });
  onTestFinished(() => server.end("SIGKILL"));
  const get = (path) => fetch(`http://127.0.0.1:${port}${path}`).catch(() => undefined);
  await waitUntilReady("The server", server, async () => (await get("/api/health/live"))?.ok);

  const { headers } = await get("/icon.svg");
  expect(headers.get("content-security-policy")).toContain(STRIPE_API_URL);
  // The first request that needs the server is what starts it.
  await get("/api/health");
  expect(await server.exited).toBe(1);
  expect(server.logs()).toContain("DATABASE_URL is not set");
});
