// The CPU engine in the page.

import { BLUE, bitPattern, expect, GREEN, painting, RED, source, test, textIn } from "../support/index.ts";

/** Takes many seconds, and paints from the top down. */
const SLOW = painting("vec4f(0, 1, f32(x > 2), 1)", {
  settings: "//! engine cpu\n//! budget 1000\n//! size image 256 256",
  before: "var x = f32(id.x); for (var i = 0; i < 100000; i++) { x = cos(x); }",
});

for (const [platform, why] of [["no-webgpu", /WebGPU/], ["plain-http", /http/]] as const) {
  test.describe(platform, () => {
    test.use({ platform });

    test("the CPU takes over and says why, and the editor, grids and links work", async ({ app, page }) => {
      await app.visit();
      await app.finished();
      expect((await app.savedPng()).mismatches(bitPattern)).toEqual([]);
      await app.expectColour(bitPattern(21, 10), [21, 10]);
      expect(await app.valueAt([15, 16])).toEqual([0, 1, 0, 1]);
      await expect(app.panel).toContainText("(1, 2, 0) × (8, 8, 1) + (7, 0, 0)");
      await expect(app.badge).toContainText("CPU");
      await app.badge.click();
      await expect(page.getByRole("dialog")).toContainText(why);
      await page.keyboard.press("Escape");

      const edited = painting("vec4f(0, 0, 1, 1)");
      await app.setText(edited);
      await app.expectColour(BLUE);
      await app.button("Share").click();
      await expect(page.getByRole("dialog")).toContainText("The link is copied");
      expect(textIn(await app.field("Link").inputValue())).toBe(edited);
      await page.reload();
      await app.expectColour(BLUE);
    });
  });
}

test.describe("with no WebGPU", () => {
  test.use({ platform: "no-webgpu" });

  test("a simulation plays, and an edit keeps its state", async ({ app, page }) => {
    const settings = "//! size image 8 8\n//! set frame frame\n@group(0) @binding(1) var<uniform> frame: u32;\n@group(0) @binding(2) var<storage, read_write> counts: array<f32, 64>;";
    const before = "let cell = id.y * 8 + id.x; counts[cell] += 1;";
    await app.run(painting("vec4f(counts[cell] - f32(frame), 70, 0, 1)", { settings, before, format: "rgba32float" }));
    await expect(page.locator(".clock")).toHaveText(/frame \d\d/);
    await app.button("Pause").click();
    expect(await app.valueAt([1, 1])).toEqual([1, 70, 0, 1]);
    await app.replace("70, 0", "counts[cell], 0.5");
    await expect(app.readout).toHaveText(/= 1.0, \d\d+.0, 0.5, /);
  });

  test("a barrier that the teacher's browser would refuse is refused here too", async ({ app }) => {
    await app.open(source("tests/cases/return_before_barrier.wgsl"));
    await expect(app.findings.first()).toContainText(/error.*line \d+.*barrier/is);
  });
});

test("it can be chosen, and gives the GPU's picture", async ({ app, page }) => {
  await app.openExample("blur-shared-tile");
  const fromGpu = await app.savedPng();
  await app.badge.click();
  await app.field("Always run this sketch on the CPU engine").check();
  await page.keyboard.press("Escape");
  await expect(app.badge).toHaveText("CPU");
  await app.expectText(/^\/\/! engine cpu$/m);
  await expect(async () => {
    expect((await app.savedPng()).mismatches((x, y) => fromGpu.at(x, y), 1)).toEqual([]);
  }).toPass({ timeout: 15_000 });
});

test("it takes over a kernel that exceeds the device, and hands it back", async ({ app, page }) => {
  const sketch = painting("vec4f(0, tile[511 - id.x], 0, 1)", {
    settings: "//! size image 32 32\nvar<workgroup> tile: array<f32, 1024>;",
    before: "tile[id.y * 32 + id.x] = 1; workgroupBarrier();",
  });
  await app.run(sketch.replace("(8, 8)", "(32, 32)"));
  await expect(app.badge).toHaveText("CPU");
  await app.expectColour(GREEN);
  await app.badge.click();
  await expect(page.getByRole("dialog")).toContainText("32 × 32 threads is too large for this device");
  await page.keyboard.press("Escape");
  await app.setText(painting("vec4f(1, 0, 0, 1)"));
  await expect(app.badge).toHaveText("GPU");
  await app.expectColour(RED);
});

test("a long frame shows its tiles and progress, and a keystroke cancels it", async ({ app }) => {
  await app.open(SLOW);
  await expect(app.status).toContainText(/Running on the CPU: \d+%/);
  await expect.poll(() => app.colourAt([3, 3])).toEqual(GREEN);
  expect(await app.colourAt([250, 250])).toEqual([0, 0, 0]);
  await app.replace("100000", "0");
  await app.expectColour([0, 255, 255], [250, 250]);
});

test("the schedule changes a racy shader's answer", async ({ app }) => {
  const settings = "//! engine cpu\n//! order forward\n//! size image 32 32\n@group(0) @binding(1) var<storage, read_write> last: vec2u;";
  const sketch = painting("vec4f(vec2f(last), 0, 1)", { settings, format: "rgba32float" }).replace(/}\n$/, "  workgroupBarrier();\n  last = id.xy / 8 + 1;\n}\n");
  await app.run(sketch);
  expect(await app.valueAt([0, 0])).toEqual([0, 0, 0, 1]);
  await app.replace("forward", "reverse");
  await expect(app.readout).toHaveText("(0, 0) = 2.0, 1.0, 0.0, 1.0");
});

test("a visitor with WebGPU gets a first frame without the CPU engine", async ({ app, context }) => {
  await context.route(/\/cpu[^/]*\.(js|wasm)$/, () => {});
  await app.run(painting("vec4f(1, 0, 0, 1)"));
  await app.expectColour(RED);
});
