// The fixtures of the browser tests.
//
//   test.use({ platform: "no-webgpu" });            in a file or a `describe`; "webgpu" by default
//   test("…", async ({ app }) => { await app.run(text); … });
//
// A console error, an uncaught exception or a panic, in the page or a worker, fails the test.

import { type Browser, type BrowserContext, type BrowserContextOptions, test as base, expect } from "@playwright/test";
import { CLASSROOM_HOST, type Graphics, launch } from "./browsers.ts";
import { Playground } from "./playground.ts";
import { type Server, serve } from "./server.ts";

export { expect };
export { gpuCalls, gpuCallsDuring, spyOnGpu } from "./gpu-spy.ts";
export { linkTo, textIn } from "./links.ts";
export { Pixels, type Rgb } from "./pixels.ts";
export { type Cell, Playground } from "./playground.ts";
export { BLUE, GREEN, RED, bitPattern, painting, source } from "./sketches.ts";

export type Platform = "webgpu" | "no-webgpu" | "plain-http";

interface TestFixtures {
  platform: Platform;
  /** For tests that could hang the GPU process, or get the site locked out of it. */
  ownBrowser: boolean;
  /** A test adds to this the errors that it provokes on purpose. */
  expectedErrors: RegExp[];
  /** Makes a profile that has never seen the site. */
  freshProfile: (options?: BrowserContextOptions) => Promise<BrowserContext>;
  /** A blank tab, in the test's own profile unless another is given. */
  newTab: (profile?: BrowserContext) => Promise<Playground>;
  /** The test's first tab, still blank. `page` is its page. */
  app: Playground;
  siteUrl: string;
}

interface WorkerFixtures {
  /** What WebGPU runs on, where there is any. */
  graphics: Graphics;
  server: Server;
  sharedBrowser: (graphics: Graphics) => Promise<Browser>;
}

/* oxlint-disable no-empty-pattern -- Playwright reads a fixture's needs from its first parameter. */
export const test = base.extend<TestFixtures, WorkerFixtures>({
  platform: ["webgpu", { option: true }],
  ownBrowser: [false, { option: true }],
  expectedErrors: ({}, use) => use([]),

  graphics: ["swiftshader", { option: true, scope: "worker" }],

  server: [
    async ({}, use) => {
      const server = await serve();
      await use(server);
      await server.close();
    },
    { scope: "worker" },
  ],

  sharedBrowser: [
    async ({}, use) => {
      const browsers: Partial<Record<Graphics, Promise<Browser>>> = {};
      await use((graphics) => (browsers[graphics] ??= launch(graphics)));
      await Promise.all(Object.values(browsers).map(async (browser) => (await browser).close()));
    },
    { scope: "worker" },
  ],

  siteUrl: ({ server, platform }, use) =>
    use(platform === "plain-http" ? server.url.replace("127.0.0.1", CLASSROOM_HOST) : server.url),

  async freshProfile({ platform, graphics, ownBrowser, sharedBrowser, expectedErrors }, use) {
    const browser = await (ownBrowser ? launch : sharedBrowser)(platform === "no-webgpu" ? "none" : graphics);
    const profiles: BrowserContext[] = [];
    const errors: string[] = [];
    await use(async (options) => {
      const profile = await browser.newContext({ serviceWorkers: "block", ...options });
      profile.on("weberror", (thrown) => errors.push(String(thrown.error().stack ?? thrown.error())));
      profile.on("console", (message) => {
        if (message.type() === "error") errors.push(`${message.text()} (${message.location().url})`);
      });
      profiles.push(profile);
      return profile;
    });
    await Promise.all(ownBrowser ? [browser.close()] : profiles.map((profile) => profile.close()));
    const unexpected = errors.filter((error) => !expectedErrors.some((pattern) => pattern.test(error)));
    expect(unexpected, "errors in the browser's console").toEqual([]);
  },

  context: async ({ freshProfile }, use) => use(await freshProfile()),
  page: async ({ context }, use) => use(await context.newPage()),
  app: ({ page, siteUrl }, use) => use(new Playground(page, siteUrl)),
  newTab: ({ context, siteUrl }, use) => use(async (profile = context) => new Playground(await profile.newPage(), siteUrl)),
});
