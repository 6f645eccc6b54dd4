// The checker, writers and the debugger as wasm in their worker, beside a plain run and another race detector.

import { join } from "node:path";
import type { Page } from "@playwright/test";
import { REPOSITORY } from "../support/server.ts";
import { expect, longestStall, median, painting, type Playground, source, test, timeUntil } from "./support/index.ts";
import { spyOnWorkers, timeCall } from "./support/worker-calls.ts";
import { kernel, sketchOf, type Workload } from "./support/workload.ts";

const STATUS = ".check-status";
const CHECKED = /^Checked frame/;

/** Each writes `dst`. Its passes repeat the same work, so that sending a call to the worker hardly counts. */
function workload(name: string, groups: Workload["groups"], size: number, passes: number, inputs = 0): Workload {
  const src = { name: "src", size: inputs, stride: 4, isIndexed: true };
  return { code: kernel(`kernels/${name}`), resources: [{ name: "dst", size, stride: 4 }, ...(inputs ? [src] : [])], groups, passes };
}

/** The least time, over several edits, that the inspector spends on these calls before its check is done. */
async function timeCheck(page: Page, names: string[], edits = 9): Promise<number> {
  const times = [];
  await page.getByRole("textbox", { name: "Shader code" }).press("ControlOrMeta+End");
  await expect(page.locator(STATUS)).toHaveText(CHECKED);
  for (let edit = 0; edit < edits; edit++) {
    await timeCall(page, "inspector", "Check", () => page.keyboard.press("Space"));
    await expect(page.locator(STATUS)).toHaveText(CHECKED);
    const time = await page.evaluate(async (wanted) => {
      const calls = workerCalls.filter(({ worker }) => worker === "inspector");
      const ends = await Promise.all(calls.map(({ answered }) => answered));
      // A call that is sent while the one before it runs begins when that ends.
      const lengths = calls.map(({ name, sent }, index) => (wanted.includes(name) ? ends[index]! - Math.max(sent, ends[index - 1] ?? 0) : 0));
      return lengths.reduce((sum, length) => sum + length);
    }, names);
    times.push(time);
  }
  return Math.min(...times);
}

test.describe(() => {
  test.use({ platform: "no-webgpu" });

  test("checking reduce, beside wgsl_reflect", async ({ app, page, blankUrl, record }) => {
    await spyOnWorkers(page);
    await app.run(source("tests/kernels/reduce.wgsl"));
    const value = await timeCheck(page, ["Open", "Check"], 40);
    await page.route("**/peer.js", (route) => route.fulfill({ path: join(REPOSITORY, "node_modules/wgsl_reflect/wgsl_reflect.module.js") }));
    await page.goto(blankUrl);
    const peer = await page.evaluate(async (code) => {
      const { detectRaces }: typeof import("wgsl_reflect") = await import(`${location.href}peer.js`);
      const times = [0, 1, 2].map(() => {
        const [dst, src] = [new Uint32Array(64), Uint32Array.from({ length: 16_384 }, (_, index) => index)];
        const began = performance.now();
        const { races, errors } = detectRaces(code, "main", [64, 1, 1], { 0: { 0: dst, 1: src } });
        if (races.length || errors.length) throw new Error(`wgsl_reflect found ${JSON.stringify([races[0], errors[0]])}`);
        return performance.now() - began;
      });
      return Math.min(...times);
    }, kernel("kernels/reduce"));
    await record({ name: "All checks on reduce, with parsing", value, unit: "ms", peer: { name: "wgsl_reflect", value: peer }, target: { faster: 100 } });
  });

  const KERNELS = {
    fill: workload("fill", [32, 32, 1], 65_536, 100),
    mandelbrot: workload("mandelbrot", [16, 16, 1], 16_384, 40),
    reduce: workload("reduce", [64, 1, 1], 64, 40, 16_384),
  };
  for (const [name, work] of Object.entries(KERNELS)) {
    test(`checking ${name}, beside a plain run`, async ({ app, page, record }) => {
      await spyOnWorkers(page);
      await app.run(sketchOf(work));
      const value = (await timeCheck(page, ["Check"])) / work.passes;
      const times = [];
      for (let frame = 0; frame < 9; frame++) times.push(await timeCall(page, "cpu", "Run", () => app.button("Step one frame").click()));
      const peer = { name: "plain CPU run", value: Math.min(...times) / work.passes };
      await record({ name: `All checks on ${name}`, value, unit: "ms", peer, target: { ratio: 5 } });
    });
  }
});

/** Each key chooses the next texel of the first row, whose writer is the thread with its ID. */
async function timeWriters(app: Playground): Promise<number> {
  const times = [];
  await app.openPanel("Writers");
  await app.choose([0, 0]);
  await expect(app.page.locator(".history")).toContainText("thread (0, 0)");
  for (let x = 1; x <= 20; x++) {
    times.push(await timeUntil(app.page, ".history", new RegExp(`thread \\(${x}, 0\\)`), () => app.page.keyboard.press("ArrowRight")));
  }
  return median(times);
}

/** Back and forth between the first two statements, which must be on neighbouring lines. */
async function timeSteps(app: Playground): Promise<number> {
  const times = [];
  await app.openPanel("Debugger");
  const line = Number(/\d+/.exec(await app.page.locator(".summary b").innerText()));
  for (let step = 0; step < 20; step++) {
    const [key, next] = step % 2 ? ["Shift+F10", line] : ["F10", line + 1];
    times.push(await timeUntil(app.page, ".summary b", new RegExp(`line ${next}:`), () => app.page.keyboard.press(key)));
  }
  return median(times);
}

test("the first screen", async ({ app, page, record }) => {
  await app.visit();
  await expect(page.locator(STATUS)).toHaveText(CHECKED);
  const findings = [];
  for (let edit = 0; edit < 9; edit++) {
    await app.select("id.xy");
    await page.keyboard.press("ArrowRight");
    findings.push(await timeUntil(page, ".findings .warning", /race/, () => page.keyboard.insertText(" / 2")));
    await page.keyboard.press("ControlOrMeta+z");
    await expect(app.findings).toHaveCount(0);
    await expect(page.locator(STATUS)).toHaveText(CHECKED);
  }
  await record({ name: "Keystroke to findings, first screen", value: median(findings), unit: "ms", target: { most: 100 } });

  await record({ name: "Writer query, first screen", value: await timeWriters(app), unit: "ms", target: { most: 50 } });

  await record({ name: "Debugger step, first screen", value: await timeSteps(app), unit: "ms", target: { most: 50 } });
});

/** Gives a function for the size of the worker's wasm memory, which never shrinks. Call it before the visit. */
async function watchMemory(page: Page) {
  const spy = `{
    const instantiate = WebAssembly.instantiateStreaming;
    WebAssembly.instantiateStreaming = async (...all) => (globalThis.instantiated = await instantiate(...all));
  }`;
  await page.context().route("**/inspector.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: spy + (await response.text()) });
  });
  const worker = () => page.workers().find((each) => each.url().endsWith("inspector.js"))!;
  return async () => (await worker().evaluate<number>("instantiated.instance.exports.memory.buffer.byteLength")) / 1e6;
}

test("1920 × 1080", async ({ app, page, record }) => {
  await spyOnWorkers(page);
  const memory = await watchMemory(page);
  const before = "let size = textureDimensions(image);\nlet at = id.y * size.x + id.x; state[at] = state[at] * 0.5 + vec4f(id.xyxy);";
  const settings = "//! size image 1920 1080\n@group(0) @binding(1) var<storage, read_write> state: array<vec4f, 2073600>;";
  await app.run(painting("state[at]", { before, settings }));
  let value = 0;
  const stall = await longestStall(page, async () => (value = await timeCheck(page, ["Open", "Check"], 3)));
  await record({ name: "Check at 1920 × 1080", value, unit: "ms" });
  await record({ name: "Check at 1920 × 1080, longest stall of the page", value: stall, unit: "ms", target: { most: 50 } });
  await record({ name: "Check at 1920 × 1080, memory", value: await memory(), unit: "MB", target: { most: 512 } });

  await record({ name: "Writer query at 1920 × 1080", value: await timeWriters(app), unit: "ms", target: { most: 50 } });
  await record({ name: "Debugger step at 1920 × 1080", value: await timeSteps(app), unit: "ms", target: { most: 50 } });
  await record({ name: "Writers and debugger at 1920 × 1080, memory", value: await memory(), unit: "MB", target: { most: 512 } });
});
