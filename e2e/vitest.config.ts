import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const root = fileURLToPath(new URL("..", import.meta.url));

export default defineConfig({
  root,
  cacheDir: ".cache/vitest",
  envDir: false,
  resolve: { alias: [{ find: /^@\//, replacement: root }] },
  test: {
    include: ["{app,lib,server,simulator,e2e,create}/**/*.test.{ts,tsx}"],
    maxWorkers: 2,
    // Tests start servers and wait for leases to run out, sometimes on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
