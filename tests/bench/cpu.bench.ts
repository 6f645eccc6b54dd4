// The CPU engine as wasm in its worker, beside an interpreter and a native JIT on one core.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, Page } from "@playwright/test";
import { launch } from "../support/browsers.ts";
import { REPOSITORY } from "../support/server.ts";
import { timeFrames } from "./support/gpu-time.ts";
import { handWritten } from "./support/hand-written.ts";
import { adapterOf, expect, geometricMean, median, painting, source, test } from "./support/index.ts";
import { spyOnWorkers, timeCall } from "./support/worker-calls.ts";
import { kernel, longShader, sketchOf, type Workload } from "./support/workload.ts";

test.use({ platform: "no-webgpu" });

/** Each writes `dst`. Its passes repeat the same work, so that sending a frame to the worker hardly counts. */
function workload(path: string, groups: Workload["groups"], size: number, passes: number, inputs = 0): Workload {
  const src = { name: "src", size: inputs, stride: 4, isIndexed: true };
  return { code: kernel(path), resources: [{ name: "dst", size, stride: 4 }, ...(inputs ? [src] : [])], groups, passes };
}

const KERNELS = {
  fill: workload("kernels/fill", [32, 32, 1], 65_536, 100),
  mandelbrot: workload("kernels/mandelbrot", [16, 16, 1], 16_384, 40),
  reduce: workload("kernels/reduce", [64, 1, 1], 64, 10, 16_384),
  "ray marching": workload("bench/kernels/march", [32, 32, 1], 65_536, 1),
  blur: workload("bench/kernels/blur", [32, 32, 1], 262_144, 1, 262_144),
  particles: workload("bench/kernels/gravity", [32, 1, 1], 2048, 1, 2048),
  sort: workload("bench/kernels/sort", [32, 1, 1], 8192, 1, 8192),
  "matrix product": workload("bench/kernels/product", [12, 12, 1], 36_864, 1, 36_864),
};
const COMPARED_ELEMENT = 37;

/** SwiftShader reads its number of threads from a file in the directory where it starts. */
async function withOneThread<T>(use: (browser: Browser) => Promise<T>): Promise<T> {
  const [home, folder] = [process.cwd(), mkdtempSync(join(tmpdir(), "swiftshader-"))];
  writeFileSync(join(folder, "SwiftShader.ini"), "[Processor]\nThreadCount=1\n");
  process.chdir(folder);
  const browser = await launch("swiftshader").finally(() => process.chdir(home));
  try {
    return await use(browser);
  } finally {
    await browser.close();
    rmSync(folder, { recursive: true });
  }
}

async function onSwiftShader(browser: Browser, blankUrl: string, work: Workload) {
  const page = await browser.newPage();
  const written = await handWritten(page, blankUrl, work);
  await written.evaluate((it) => it.setPlaying(true));
  const time = Math.min(...(await timeFrames(page, 4))) / work.passes;
  await written.evaluate((it) => it.setPlaying(false));
  const element = await written.evaluate((it, index) => it.read(index), COMPARED_ELEMENT);
  await page.close();
  return { time, element };
}

async function onWgslReflect(page: Page, blankUrl: string, work: Workload): Promise<number> {
  await page.route("**/peer.js", (route) => route.fulfill({ path: join(REPOSITORY, "node_modules/wgsl_reflect/wgsl_reflect.module.js") }));
  await page.goto(blankUrl);
  return page.evaluate(async ({ code, resources, groups }) => {
    const { WgslExec, WgslParser }: typeof import("wgsl_reflect") = await import(`${location.href}peer.js`);
    const times = [0, 1].map(() => {
      const [output, engine] = [new Uint32Array(resources[0]!.size), new WgslExec(new WgslParser().parse(code))];
      const began = performance.now();
      engine.dispatchWorkgroups("main", groups, { 0: { 0: output } });
      if (!output.at(-1)) throw new Error("wgsl_reflect stored nothing");
      return performance.now() - began;
    });
    return Math.min(...times);
  }, work);
}

test("kernels", async ({ newTab, page, blankUrl, record }) => {
  await withOneThread(async (browser) => {
    const probe = await browser.newPage();
    await probe.goto(blankUrl);
    expect(await adapterOf(probe), "the peer, which is Chromium's libvk_swiftshader").toContain("swiftshader");
    const pairs: { hasBarriers: boolean; own: number; peer: number }[] = [];
    for (const [name, work] of Object.entries(KERNELS)) {
      const app = await newTab();
      await spyOnWorkers(app.page);
      await app.run(sketchOf(work));
      const times = [];
      for (let frame = 0; frame < 6; frame++) times.push(await timeCall(app.page, "cpu", "Run", () => app.button("Step one frame").click()));
      const own = Math.min(...times) / work.passes;
      await app.openPanel("Data");
      await app.field("Go to index").fill(String(COMPARED_ELEMENT));
      const cell = app.panel.getByRole("row", { name: new RegExp(`^${COMPARED_ELEMENT} `) }).getByRole("cell").last();
      const element = Number(await cell.innerText());
      await app.page.close();

      const peer = await onSwiftShader(browser, blankUrl, work);
      expect(Math.abs(element - peer.element), `${name} gives ${element} here and ${peer.element} there`).toBeLessThanOrEqual(1);
      pairs.push({ hasBarriers: work.code.includes("Barrier"), own, peer: peer.time });
      const figure = { name: `CPU engine, ${name}`, value: own, unit: "ms" };
      await record({ ...figure, peer: { name: "SwiftShader", value: peer.time } });
      if (name === "fill" || name === "mandelbrot") {
        await record({ ...figure, peer: { name: "wgsl_reflect", value: await onWgslReflect(page, blankUrl, work) }, target: { faster: 300 } });
      }
    }
    for (const hasBarriers of [false, true]) {
      const kind = pairs.filter((pair) => pair.hasBarriers === hasBarriers);
      await record({
        name: `CPU engine, geometric mean ${hasBarriers ? "with" : "without"} barriers`,
        value: geometricMean(kind.map(({ own }) => own)),
        unit: "ms",
        peer: { name: "SwiftShader", value: geometricMean(kind.map(({ peer }) => peer)) },
        target: hasBarriers ? { faster: 4 } : { ratio: 1 },
      });
    }
  });
});

test("Life at 512²", async ({ app, page, record }) => {
  await app.run(source("shaders/life.wgsl").replaceAll("128 128", "512 512"));
  await expect(page.locator(".clock")).toHaveText(/frame \d\d/);
  const value = await page.locator(".clock").evaluate(async (clock) => {
    const frame = () => Number(/\d+/.exec(clock.textContent));
    const [first, began] = [frame(), performance.now()];
    await new Promise((waited) => setTimeout(waited, 3000));
    return ((frame() - first) * 1000) / (performance.now() - began);
  });
  await record({ name: "CPU engine, Life at 512²", value, unit: "frames/s", target: { least: 30 } });
});

test("lowering 500 lines", async ({ app, page, record }) => {
  await spyOnWorkers(page);
  await app.run(`//! size image 8 8\n${longShader(500)}`);
  await app.select("SEED = 0.5");
  await page.keyboard.press("ArrowRight");
  const times = [];
  for (let edit = 0; edit < 15; edit++) times.push(await timeCall(page, "cpu", "Load", () => page.keyboard.press("1")));
  await record({ name: "CPU engine, parsing and lowering 500 lines", value: median(times), unit: "ms", target: { most: 5 } });
});

test("cancelling", async ({ app, page, record }) => {
  await spyOnWorkers(page);
  const before = "var x = f32(id.x); for (var i = 0; i < 100000; i++) { x = cos(x) + 0.5; }";
  await app.open(painting("vec4f(x)", { settings: "//! budget 1000", before }));
  await app.select("0.5");
  await page.keyboard.press("ArrowRight");
  await expect(app.status).toContainText("Running on the CPU");
  const times = [];
  for (let edit = 0; edit < 7; edit++) {
    await page.waitForTimeout(200);
    const watch = await page.evaluateHandle(() => {
      const running = workerCalls.findLast(({ worker, name }) => worker === "cpu" && name === "Run")!;
      return { running, pressed: new Promise<number>((resolve) => addEventListener("keydown", () => resolve(performance.now()), true)) };
    });
    await page.keyboard.press("1");
    times.push(await watch.evaluate(async ({ running, pressed }) => (await running.answered) - (await pressed)));
  }
  expect(Math.min(...times), "each keystroke met a running frame").toBeGreaterThan(0);
  await record({ name: "CPU engine, keystroke to cancelled frame, worst of 7", value: Math.max(...times), unit: "ms", target: { most: 50 } });
});
