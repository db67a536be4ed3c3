import { defineConfig } from "@playwright/test";

export default defineConfig({
  outputDir: "../test-results",
  reporter: "list",
  forbidOnly: true,
  workers: 1,
  projects: [{ name: "unit", testDir: "unit" }],
});
