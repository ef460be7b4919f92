import { homedir, hostname } from "node:os";
import { outputOf } from "./processes";

/** A name for this machine that, unlike localhost, is not a secure context over plain http. */
export const lanHost = `${hostname().toLowerCase().split(".")[0]}.local`;

/** Keeps the browser on this machine, whatever a page or Chromium itself asks for. */
export const chromiumArgs = [
  "--disable-background-networking",
  "--disable-component-update",
  // Or a server with no GPU would emulate one.
  "--disable-gpu",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
  "--no-proxy-server",
  `--host-resolver-rules=MAP ${lanHost} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost`,
];

// The shell has no browser window to draw for each test, so it is much faster.
const commands = [
  "chromium-headless-shell",
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
];
const macApps = ["/Applications", `${homedir()}/Applications`].flatMap((folder) =>
  ["Chromium", "Google Chrome"].map((app) => `${folder}/${app}.app/Contents/MacOS/${app}`),
);

/** The path of an installed Chromium or Chrome, if there is one. */
export function findChromium(): string | undefined {
  if (process.env.TEST_CHROMIUM) return process.env.TEST_CHROMIUM;
  const onPath = commands.map((command) => outputOf("/bin/sh", "-c", `command -v ${command}`));
  // Ubuntu ships a chromium-browser that only tells you to install the real one.
  return [...onPath, ...macApps].find((path) => path && outputOf(path, "--version"));
}
