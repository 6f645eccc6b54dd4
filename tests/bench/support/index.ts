// The fixtures of the benchmarks: those of the browser tests, and `record`.

import type { Page } from "@playwright/test";
import type { Graphics } from "../../support/browsers.ts";
import { test as base, expect } from "../../support/index.ts";
import { serve } from "../../support/server.ts";
import type { Figure } from "./figures.ts";

export * from "../../support/index.ts";
export { geometricMean, median } from "./figures.ts";
export { busyTime, longestStall, timeUntil } from "./page-time.ts";

const VENDORS: Record<string, string> = { swiftshader: "google", nvidia: "nvidia" };
const GRAPHICS = process.env.THREADLENS_GPU ?? "swiftshader";
if (!VENDORS[GRAPHICS]) throw new Error(`THREADLENS_GPU must be one of ${Object.keys(VENDORS).join(", ")}`);

/** Some targets hold only on a real GPU. */
export const IS_REAL_GPU = GRAPHICS !== "swiftshader";

interface TestFixtures {
  record: (figure: Figure) => Promise<void>;
}

interface WorkerFixtures {
  /** An empty page on which a peer may use WebGPU. */
  blankUrl: string;
  /** The browser's version and adapter, which must be the one that was asked for. */
  browserInUse: string;
}

/** The vendor and architecture of a page's adapter, if it has one. */
export function adapterOf(page: Page): Promise<string | undefined> {
  return page.evaluate(async () => {
    const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
    return adapter ? `${adapter.info.vendor} ${adapter.info.architecture}` : undefined;
  });
}

/* oxlint-disable no-empty-pattern -- Playwright reads a fixture's needs from its first parameter. */
export const test = base.extend<TestFixtures, WorkerFixtures>({
  graphics: GRAPHICS as Graphics,

  blankUrl: [
    async ({}, use) => {
      const server = await serve(async () => ({ body: Buffer.from('<!doctype html><link rel="icon" href="data:,">') }));
      await use(server.url);
      await server.close();
    },
    { scope: "worker" },
  ],

  browserInUse: [
    async ({ sharedBrowser, graphics, blankUrl }, use) => {
      const browser = await sharedBrowser(graphics);
      const page = await browser.newPage();
      await page.goto(blankUrl);
      // The first request can come before the GPU process is up.
      await expect.poll(() => adapterOf(page).then(String), { message: "the adapter", timeout: 10_000 }).toContain(VENDORS[graphics]);
      const description = `Chromium ${browser.version()}; WebGPU on ${await adapterOf(page)}`;
      await page.close();
      await use(description);
    },
    { scope: "worker" },
  ],

  async record({ browserInUse }, use, info) {
    await info.attach("browser", { body: browserInUse });
    await use((figure) => info.attach("figure", { body: JSON.stringify(figure) }));
  },
});
