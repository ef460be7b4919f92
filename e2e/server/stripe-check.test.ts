import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { setUp } from "@/simulator/test-setup";
import { cleanEnvironment, projectRoot } from "../support/environment";
import { reservePort } from "../support/ports";
import { startProcess } from "../support/processes";

/** `url` is always given, so that not even a broken guard can reach Stripe. */
async function check(url: string, settings = {}, cwd?: string) {
  const env = cleanEnvironment({ ...settings, STRIPE_API_URL: url });
  const inProject = (path) => join(projectRoot, path);
  const elsewhere = [
    inProject("node_modules/tsx/dist/cli.mjs"),
    `--tsconfig=${inProject("tsconfig.json")}`,
    inProject("server/cli/stripe-check.ts"),
  ];
  const run = cwd
    ? startProcess(process.execPath, elsewhere, { env, cwd })
    : startProcess("npm", ["run", "--silent", "stripe:check"], { env });
  return { code: await run.exited, output: run.logs() };
}

/** A Stripe that has never heard of idempotency keys. */
async function withoutKeys(url: string): Promise<string> {
  const proxy = createServer((incoming, outgoing) => {
    const { "idempotency-key": _, ...headers } = incoming.headers;
    const onward = request(`${url}${incoming.url}`, { method: incoming.method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(onward);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  return `http://127.0.0.1:${proxy.address().port}`;
}

test("every assumption holds at a simulator that is in use, slow to settle and rate-limited", async () => {
  const { simulator, pay } = await setUp({ laterMs: 200, latencyMs: 5 });
  simulator.refundInDashboard((await pay()).id);
  simulator.addFault({ on: "confirm_intent", effect: "lock_timeout", times: 3 });
  simulator.addFault({ on: "create_refund", effect: "rate_limit", times: 3 });

  const { code, output } = await check(simulator.url, { STRIPE_SECRET_KEY: simulator.secretKey });
  expect(output).toMatch(/held +a repeated confirmation gets the first charge/);
  expect(output).toMatch(/\n\d\d held, 0 failed\.\n$/);
  expect(code).toBe(0);
  expect(simulator.faultCounts()).toEqual({ lock_timeout: 3, rate_limit: 3 });
});

test("a Stripe that forgets keys fails the assumptions about keys, and an inactive method fails none", async () => {
  const { simulator } = await setUp({ laterMs: 0 });
  simulator.setInactiveTypes(["paypal", "sepa_debit"]);
  const url = await withoutKeys(simulator.url);
  const { code, output } = await check(url, { STRIPE_SECRET_KEY: simulator.secretKey });
  expect(output).toMatch(/FAILED +a repeated confirmation gets the first charge/);
  expect(output).toMatch(/FAILED +its key, and only its key, stops a partial refund/);
  expect(output).toMatch(/FAILED +a Customer's key replays/);
  expect(output).toMatch(/inactive +PayPal: .*\n +This account does not offer PayPal\./);
  expect(output).toMatch(/held +iDEAL: /);
  expect(output).toMatch(/\d\d held, 7 failed\.\n8 not tried: /);
  expect(code).toBe(1);
});

test("a missing key, and a live one from a .env file, are named before anything is sent", async () => {
  const { simulator } = await setUp();
  const directory = mkdtempSync(join(tmpdir(), "payonce-test-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  writeFileSync(join(directory, ".env.local"), "STRIPE_SECRET_KEY=sk_live_made_up\n");

  expect(
    await Promise.all([
      check(simulator.url),
      check(simulator.url, { __NEXT_PROCESSED_ENV: undefined }, directory),
    ]),
  ).toEqual([
    { code: 1, output: expect.stringMatching(/^STRIPE_SECRET_KEY is not set/) },
    { code: 1, output: expect.stringMatching(/^STRIPE_SECRET_KEY is a live key/) },
  ]);
  expect(simulator.requests()).toEqual([]);
});

test("a wrong key and a silent address are named, not reported as failed assumptions", async () => {
  const { simulator } = await setUp();
  const settings = { STRIPE_SECRET_KEY: "sk_test_wrong" };
  const silent = `http://127.0.0.1:${await reservePort()}`;
  expect(await Promise.all([check(simulator.url, settings), check(silent, settings)])).toEqual([
    { code: 1, output: `${simulator.url} refuses STRIPE_SECRET_KEY (HTTP 401).\n` },
    { code: 1, output: expect.stringContaining(`does not answer at ${silent}`) },
  ]);
});
