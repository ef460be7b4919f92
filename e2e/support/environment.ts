import { fileURLToPath } from "node:url";

export const projectRoot = fileURLToPath(new URL("../..", import.meta.url));

/** `npm run test:long` adds the slowest tests of the tools, which `npm test` has no time for. */
export const isLongRun = Boolean(process.env.TEST_LONG);

export type Settings = Record<string, string | undefined>;

// Naming what may pass, rather than what may not, keeps out settings that are added later too.
const inheritedNames = new Set([
  ...["PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "LANG", "LD_LIBRARY_PATH"],
  ...["CI", "TERM", "NO_COLOR", "FORCE_COLOR", "DEBUG", "PWDEBUG"],
  ...["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"],
]);
const inheritedPrefixes = ["LC_", "XDG_", "PLAYWRIGHT_", "TEST_"];

function isInherited(name: string): boolean {
  return inheritedNames.has(name) || inheritedPrefixes.some((prefix) => name.startsWith(prefix));
}

/** An environment for a child process that holds none of the developer's own app settings. */
export function cleanEnvironment(settings: Settings = {}): NodeJS.ProcessEnv {
  const environment: Settings = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => isInherited(name))),
    NEXT_TELEMETRY_DISABLED: "1",
    // Next's loader takes this to mean that the .env files are loaded already, and skips them.
    __NEXT_PROCESSED_ENV: "true",
    ...settings,
  };
  // Next's types declare NODE_ENV as always present, but each tool should choose its own.
  return environment as NodeJS.ProcessEnv;
}
