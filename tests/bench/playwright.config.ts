// The benchmarks: one file for each topic. They report a missed target, and fail only where they
// could not measure.
//
//   THREADLENS_GPU      `swiftshader` (the default) or `nvidia`
//   THREADLENS_FIGURES  where the JSON goes; `test-results/figures.json` by default

import { defineConfig } from "@playwright/test";

export default defineConfig({
  testMatch: "*.bench.ts",
  outputDir: "../../test-results/bench",
  workers: 1,
  reporter: [["list"], ["./support/report.ts"]],
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: { viewport: { width: 1366, height: 768 }, actionTimeout: 60_000 },
});
