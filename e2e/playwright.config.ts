import { defineConfig } from "@playwright/test";
import { chromiumArgs, findChromium } from "./support/chromium";

// There is no webServer: each spec starts the shop that it needs.
export default defineConfig({
  testDir: "browser",
  testMatch: "*.spec.ts",
  outputDir: "../.cache/playwright",
  workers: 2,
  // A retry would hide exactly the kind of race that these tests look for.
  retries: 0,
  forbidOnly: Boolean(process.env.CI),
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    browserName: "chromium",
    launchOptions: { executablePath: findChromium(), args: chromiumArgs },
    // With no GPU, drawing a spinner takes a core for as long as a test waits.
    contextOptions: { reducedMotion: "reduce" },
    // Recording every page of every test would slow the whole run.
    trace: { mode: "retain-on-failure", screenshots: false, snapshots: false },
    screenshot: "only-on-failure",
    video: "off",
  },
});
