import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { nextScript } from "@/e2e/support/app-server";
import { projectRoot } from "@/e2e/support/environment";
import { reservePort } from "@/e2e/support/ports";
import { runIfAbandoned, runProcess, startProcess, waitUntilReady } from "@/e2e/support/processes";
import nextConfig from "@/next.config.js";

// Turbopack follows no link out of its root. The rest is so that both are bundled in the same way.
const CONFIG = { turbopack: { root: "/" }, experimental: nextConfig("").experimental };

const FILES = {
  "next.config.mjs": `export default ${JSON.stringify(CONFIG)};`,
  "app/layout.js": "export default ({ children }) => <html><body>{children}</body></html>;",
  "app/page.js": "export default () => null;",
};

/** Builds and serves an app whose one page has nothing on it, with the shop's own Next and React. */
export async function startEmptyApp() {
  // Not inside the project, where it would pick up the shop's proxy and instrumentation.
  const directory = await mkdtemp(join(tmpdir(), "payonce-empty-"));
  const keep = runIfAbandoned("rm", "-rf", directory);
  await symlink(join(projectRoot, "node_modules"), join(directory, "node_modules"));
  await mkdir(join(directory, "app"));
  for (const [name, text] of Object.entries(FILES)) await writeFile(join(directory, name), text);
  await runProcess(process.execPath, [nextScript, "build", directory]);

  const port = String(await reservePort());
  const url = `http://127.0.0.1:${port}`;
  const args = [nextScript, "start", directory, "-H", "127.0.0.1", "-p", port];
  const server = startProcess(process.execPath, args);
  await waitUntilReady("The empty app", server, () => fetch(url).then(Boolean, () => false));

  async function stop() {
    await server.end("SIGKILL");
    await rm(directory, { recursive: true });
    keep();
  }
  return { url, stop };
}
