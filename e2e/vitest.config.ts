import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const root = fileURLToPath(new URL("..", import.meta.url));

const ALL = "{app,lib,packages,server,simulator,e2e,create}/**/*.test.{ts,tsx}";
/** These mock a module, or change the process for good. */
const ISOLATED = [
  "e2e/server/{accounts,own-machine,simulator-absent,two-factor}.test.ts",
  "simulator/lab/lab.test.ts",
];

export default defineConfig({
  root,
  cacheDir: ".cache/vitest",
  envDir: false,
  resolve: {
    // As `paths` in tsconfig.json, which leaves out test files.
    alias: [
      { find: /^@\//, replacement: root },
      { find: /^@payonce\/trpc$/, replacement: `${root}packages/trpc/src/index.ts` },
      { find: /^@payonce\/trpc\//, replacement: `${root}packages/trpc/src/` },
    ],
  },
  test: {
    projects: [
      // Loading and warming up the server's code afresh for each file is slow.
      {
        extends: true,
        test: { name: "shared", include: [ALL], exclude: ISOLATED, isolate: false },
      },
      { extends: true, test: { name: "isolated", include: ISOLATED } },
    ],
    // One more than a small machine's cores, since many tests wait for a lease or a timeout.
    maxWorkers: 3,
    // Tests start servers and wait for leases to run out, sometimes on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
