import { defineConfig } from "@playwright/test";
import base from "../../../e2e/playwright.config";

export default defineConfig({
  ...base,
  testDir: ".",
  workers: 1,
  reporter: "list",
  outputDir: "../../../.cache/playwright",
  timeout: 60_000,
});
