import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { AnyTRPCRouter } from "@trpc/server";
import { incomingMessageToRequest } from "@trpc/server/adapters/node-http";
import { sql } from "drizzle-orm";
import { withAdmission } from "@/server/admission/listener";
import { serveDemoStaff } from "@/server/auth/demo-staff";
import { serveAuth } from "@/server/auth/http";
import { saveStaffLogin } from "@/server/auth/staff";
import { openDatabase } from "@/server/db/open";
import { audit } from "@/server/jobs/audit/audit";
import { createReconciler } from "@/server/jobs/reconciler";
import { RETURN_PATH, serveReturn } from "@/server/payments/bank-return";
import { registerInstallation } from "@/server/payments/installation";
import { createRestApi } from "@/server/rest/http";
import { createConfig } from "@/server/runtime/config";
import { createLogger } from "@/server/runtime/log";
import { readSettings } from "@/server/runtime/settings";
import { createServices, type Services } from "@/server/services";
import { serveTrpc } from "@/server/trpc/http";
import { appRouter } from "@/server/trpc/router";
import { startSimulator } from "@/simulator";
import { password, signIn, uniqueEmail } from "./accounts";
import { appSecret } from "./app-server";
import { createCustomer } from "./customer";
import { createDatabase, createShopDatabase, databaseSettings } from "./database";
import type { Settings } from "./environment";
import { passTime } from "./time";

export const WEBHOOK_PATH = "/api/webhooks/stripe";

type BackendOptions = {
  router?: AnyTRPCRouter;
  env?: Settings;
  postgresUrl?: string;
  /** What the shop starts from: rows written before it migrates, and the simulator's account. */
  past?: { restore(databaseUrl: string): Promise<void>; stateFile: string };
};

/**
 * The server's code inside the test's own process, without Next. It starts in a moment, takes a
 * router of the test's making, and exposes its services.
 */
export async function startBackend({
  router = appRouter,
  env,
  postgresUrl,
  past,
}: BackendOptions = {}) {
  const database = await (past ? createDatabase : createShopDatabase)(postgresUrl);
  await past?.restore(database.url);
  const simulator = await startSimulator({ laterMs: null, stateFile: past?.stateFile });
  const logLines: string[] = [];
  let serveRest: ReturnType<typeof createRestApi> | undefined;
  const closers: (() => Promise<void>)[] = [];

  /** Another instance, which shares nothing with the others but the database and Stripe. */
  async function addInstance(overrides?: Settings) {
    const settings = readSettings({
      ...databaseSettings(database.url),
      APP_SECRET: appSecret,
      ...env,
      ...overrides,
    });
    const { db, close, ...rest } = await openDatabase(settings);
    closers.push(close);
    const stripe = { ...simulator, apiUrl: simulator.url };
    const config = createConfig(settings, stripe, settings.APP_SECRET ?? appSecret);
    const log = createLogger("info", { write: (line) => logLines.push(line) });
    const installationId = await registerInstallation(db, config.mode);
    const services = createServices({ ...rest, config, db, log, installationId });
    const server = await listen(services, (request) => {
      if (request.url.endsWith(WEBHOOK_PATH)) return services.events.receiveWebhook(request);
      if (request.url.includes(RETURN_PATH)) return serveReturn(services, request);
      if (request.url.includes("/api/auth/")) return serveAuth(services, request);
      if (request.url.endsWith("/api/demo/staff")) return serveDemoStaff(services, request);
      if (request.url.includes("/api/v1")) {
        serveRest ??= createRestApi(router);
        return serveRest(services, request);
      }
      return serveTrpc(router, services, request);
    });
    closers.push(services.timeline.flushed, server.close);
    return { url: server.url, services };
  }

  const { url, services } = await addInstance();

  return {
    url,
    services,
    simulator,
    addInstance,
    customer: () => createCustomer(url),
    async audit() {
      const found = [];
      for await (const it of audit({ ...services, mode: "simulated", onProgress() {} }))
        found.push(it);
      return found;
    },
    reconcile: () => createReconciler(services).pass(),
    passTime: (ms: number) => passTime(services.pool, simulator, ms),
    /** A new member of staff, signed in. */
    async staff() {
      const email = uniqueEmail();
      await saveStaffLogin(services.db, email, password);
      return signIn(createCustomer(url), email);
    },
    logs: () => logLines.join(""),
    /** For arranging and inspecting rows. Count charges at the simulator instead. */
    sql: (text: TemplateStringsArray, ...values: unknown[]) =>
      services.db.execute(sql(text, ...values)).then((rows) => [...rows]),
    async close() {
      await simulator.close();
      for (const close of closers.reverse()) await close();
      await database.drop();
    },
  };
}

async function listen(services: Services, handle: (request: Request) => Promise<Response>) {
  const listener = withAdmission(services, async (incoming, outgoing) => {
    const response = await handle(
      incomingMessageToRequest(incoming, outgoing, { maxBodySize: null }),
    );
    outgoing.writeHead(response.status, [...response.headers].flat());
    outgoing.end(await response.text());
  });
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
    },
  };
}
