import pTimeout from "p-timeout";
import { databaseSettings } from "./database";
import { cleanEnvironment, type Settings } from "./environment";
import { reservePort } from "./ports";
import { startProcess, waitUntilReady } from "./processes";

/** The same for every server, so that each can read the others' cookies and stored answers. */
export const appSecret = "payonce-test-secret-0123456789-abcdefghij";

// Through npx or npm, a signal would reach only the wrapper.
export const nextScript = "node_modules/next/dist/bin/next";

export type AppServerOptions = {
  databaseUrl: string;
  simulator: { url: string; secretKey: string; publishableKey: string; webhookSecret: string };
  port?: number;
  /** Overrides the usual settings. `undefined` removes one. */
  env?: Settings;
  /** In place of `next start` in the project: Node's arguments, and the folder to run them in. */
  command?: { args: string[]; cwd: string };
};

export type AppServer = Awaited<ReturnType<typeof startAppServer>>;

/** Runs the production build in its own process, and waits until it is healthy. */
export async function startAppServer(options: AppServerOptions) {
  const { databaseUrl, simulator } = options;
  const port = options.port ?? (await reservePort());
  const url = `http://127.0.0.1:${port}`;
  const env = cleanEnvironment({
    ...databaseSettings(databaseUrl),
    PORT: String(port),
    APP_URL: url,
    APP_SECRET: appSecret,
    STRIPE_API_URL: simulator.url,
    STRIPE_SECRET_KEY: simulator.secretKey,
    STRIPE_PUBLISHABLE_KEY: simulator.publishableKey,
    STRIPE_WEBHOOK_SECRET: simulator.webhookSecret,
    SMTP_URL: "off",
    ...options.env,
  });
  const { args, ...place } = options.command ?? { args: [nextScript, "start", "-H", "127.0.0.1"] };
  const server = startProcess(process.execPath, args, { env, ...place });
  await waitUntilReady("The app server", server, () => isHealthy(url));

  return {
    url,
    port,
    pid: server.pid,
    logs: server.logs,
    hasEnded: server.hasEnded,
    pause: () => server.signal("SIGSTOP"),
    resume: () => server.signal("SIGCONT"),
    async kill(): Promise<void> {
      await server.end("SIGKILL");
    },
    /** Asks for a graceful shutdown, and resolves to the exit code. */
    stop: () => server.end("SIGTERM"),
  };
}

/** The wait has its own timer, so that one request that never settles cannot hang a whole test. */
function isHealthy(url: string): Promise<boolean> {
  const answered = fetch(`${url}/api/health`).then(async (response) => {
    await response.arrayBuffer();
    return response.status === 200;
  });
  return pTimeout(answered, { milliseconds: 5_000 }).catch(() => false);
}
