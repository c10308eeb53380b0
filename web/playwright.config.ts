import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/support/browser.js";

export default defineConfig({
  testDir: "tests",
  // A software renderer takes all the cores that there are, and matches run in real time.
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  forbidOnly: true,
  reporter: "list",
  use: { viewport: { width: 880, height: 520 }, launchOptions: launchOptions() },
});
