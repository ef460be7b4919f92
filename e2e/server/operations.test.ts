import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { appSecret } from "../support/app-server";
import { WEBHOOK_PATH } from "../support/backend";
import { hasPostgres } from "../support/database";
import { atCheckout, cards, checkoutForTest, inParallel, shopForTest } from "../support/fixtures";
import { findPgBouncer, startPgBouncer } from "../support/pgbouncer";
import { startPostgres } from "../support/postgres";
import { passTime } from "../support/time";

const isRefusing = (url) =>
  fetch(`${url}/api/health`).then(
    () => false,
    () => true,
  );

test.skipIf(!hasPostgres).each(["connected", "gone"])(
  "SIGTERM finishes a payment whose client is %s",
  async (client) => {
    const shop = await shopForTest({ env: { RECONCILER: "off" } });
    const { simulator, pay } = await atCheckout(shop);
    const create = simulator.hold({ on: "create_intent", at: "before" });
    const leave = new AbortController();
    const reply = pay({}, { signal: leave.signal }).then(
      (it) => it.data.status,
      () => "gone",
    );
    await create.reached;
    if (client === "gone") leave.abort();

    const stopped = shop.servers[0].stop();
    await expect.poll(() => isRefusing(shop.url)).toBe(true);
    simulator.setLatency(300);
    create.release();
    await stopped;
    expect(await reply).toBe(client === "gone" ? "gone" : "succeeded");
    expect([...(await shop.sql`select status from orders`)]).toEqual([{ status: "paid" }]);
    expect(
      await shop.sql`select from timeline_entries where event->>'kind' = 'settled'`,
    ).toHaveLength(1);
    expect(simulator.charges()).toHaveLength(1);
  },
);

test.skipIf(!hasPostgres)("/api/health follows the database down and up again", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const shop = await shopForTest({ postgresUrl: postgres.url });
  const health = async () => (await fetch(`${shop.url}/api/health`)).status;
  await postgres.crash();
  const whileDown = [await health(), (await fetch(`${shop.url}/api/health/live`)).status];
  await postgres.restart();
  expect(whileDown).toEqual([503, 200]);
  await expect.poll(health).toBe(200);
});

test("logs carry key, payment and request ids, and OpenTelemetry gets spans and counters", async () => {
  const received = { "/v1/traces": "", "/v1/metrics": "" };
  const collector = createServer(async (request, response) => {
    const body = await text(request);
    received[request.url] += body;
    response.end("{}");
  });
  await once(collector.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => collector.close().closeAllConnections());
  const shop = await shopForTest({
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
      OTEL_BSP_SCHEDULE_DELAY: "200",
      OTEL_METRIC_EXPORT_INTERVAL: "500",
      OTEL_METRIC_EXPORT_TIMEOUT: "500",
    },
  });
  const { simulator, input, pay, calls } = await atCheckout(shop);
  const paid = await pay({}, { headers: { "x-request-id": "from-the-proxy" } });
  const replayed = await pay();

  const lines = () =>
    shop.servers[0]
      .logs()
      .match(/^\{.*\}$/gm)
      .map((line) => JSON.parse(line));
  const key = input.idempotencyKey;
  await expect.poll(lines).toContainEqual(
    expect.objectContaining({
      msg: "replay",
      key,
      requestId: replayed.headers.get("x-request-id"),
    }),
  );
  expect(lines().find((line) => line.call === "confirm")).toMatchObject({
    key,
    paymentId: paid.data.paymentId,
    requestId: "from-the-proxy",
    stripeRequestId: calls("confirm_intent")[0].requestId,
  });
  for (const span of ["idempotent_request", "stripe.create", "stripe.confirm"]) {
    await expect.poll(() => received["/v1/traces"]).toContain(`"name":"${span}"`);
  }
  for (const counter of ["payonce.payment_events", "payonce.duplicates"]) {
    await expect.poll(() => received["/v1/metrics"]).toContain(`"name":"${counter}"`);
  }
  expect(JSON.stringify(received)).not.toContain(simulator.secretKey);
});

test.skipIf(!hasPostgres)("rotating APP_SECRET keeps guests and their stored answers", async () => {
  const { backend, simulator, customer, pay } = await checkoutForTest({ card: cards.declined });
  const APP_SECRET = "a-new-secret-with-enough-characters";
  const [rotating, rotated] = [
    await backend.addInstance({ APP_SECRET, APP_SECRET_FALLBACKS: appSecret }),
    await backend.addInstance({ APP_SECRET }),
  ];
  const declined = await pay();
  const oldCookie = { cookie: customer.cookie() };

  const replay = await pay({}, rotating);
  expect([replay.text, replay.headers.get("idempotent-replayed")]).toEqual([declined.text, "true"]);
  const next = { idempotencyKey: "next", confirmationToken: simulator.createToken() };
  const receipt = await pay(next, rotating);

  expect((await pay(next, rotated)).text).toBe(receipt.text);
  expect((await pay(next, { ...rotated, headers: oldCookie })).status).toBe(401);
  expect(simulator.charges()).toHaveLength(1);
});

test.skipIf(!hasPostgres)("with no loop, the authenticated route runs one pass", async () => {
  const CRON_SECRET = "a-secret-for-the-scheduler";
  const shop = await shopForTest({ env: { RECONCILER: "off", CRON_SECRET } });
  const { simulator, pay, orders } = await atCheckout(shop, { card: cards.challenge });
  await pay();
  simulator.completeChallenge(simulator.intents()[0].id, "pass");
  await passTime(shop.sql, simulator, 60_000);
  const run = async (authorization, url = shop.url) =>
    (await fetch(`${url}/api/jobs/reconcile`, { headers: { authorization } })).status;

  const unset = await shop.addServer({ env: { CRON_SECRET: undefined } });
  expect([
    await run(""),
    await run("Bearer wrong"),
    await run("Bearer undefined", unset.url),
  ]).toEqual([401, 401, 401]);
  expect(await orders()).toMatchObject([{ status: "pending" }]);
  expect(await run(`Bearer ${CRON_SECRET}`)).toBe(200);
  expect(await orders()).toMatchObject([{ status: "paid" }]);
});

test.skipIf(!hasPostgres || !findPgBouncer())(
  "two instances work behind PgBouncer in transaction mode",
  async () => {
    const shop = await shopForTest({ servers: 0, env: { IDEMPOTENCY_WAIT_MS: "14000" } });
    const pooler = await startPgBouncer(shop.databaseUrl);
    onTestFinished(pooler.stop);
    const servers = await inParallel(2, () =>
      shop.addServer({ env: { DATABASE_URL: pooler.url } }),
    );
    const { simulator } = shop;

    const walksAway = await atCheckout(shop, { card: cards.challenge });
    await walksAway.pay();
    simulator.completeChallenge(simulator.intents()[0].id, "pass");
    simulator.setWebhooks({ url: servers[1].url + WEBHOOK_PATH });
    simulator.setLatency(50);

    await inParallel(20, async () => {
      const { pay } = await atCheckout(shop);
      const replies = await inParallel(6, (index) => pay({}, { url: servers[index % 2].url }));
      expect(replies.map((it) => [it.status, it.text])).toEqual(
        Array(6).fill([200, replies[0].text]),
      );
    });
    await expect.poll(walksAway.orders).toMatchObject([{ status: "paid" }]);
    await simulator.webhooksSettled();
    expect(simulator.charges()).toHaveLength(21);
    expect(servers.map((server) => server.logs()).join()).not.toMatch(/"level":[456]0/);
  },
);
