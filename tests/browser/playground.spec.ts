// The result and the launch controls, on real WebGPU.

import {
  BLUE,
  bitPattern,
  expect,
  GREEN,
  gpuCalls,
  gpuCallsDuring,
  painting,
  type Playground,
  RED,
  source,
  spyOnGpu,
  test,
} from "../support/index.ts";

const WHITE = "vec4f(1)";

/** Counts its frames in red, and gives the time in green and the resolution in blue. */
const CLOCK = painting("vec4f(f32(live.frame), live.time, live.resolution.x, 1)", {
  format: "rgba32float",
  settings: `//! size image 32 32
struct Live { frame: u32, time: f32, resolution: vec2f }
@group(0) @binding(1) var<uniform> live: Live;`,
});

async function expectFields(app: Playground, label: string, values: number[]) {
  for (const [axis, value] of values.entries()) {
    await expect(app.field(`${label} ${"XYZ"[axis]}`)).toHaveValue(String(value));
  }
}

test.describe("the result", () => {
  test("the first screen is the bit pattern, from 8 × 8 threads in 32 × 32 groups", async ({ app }) => {
    await app.visit();
    await app.finished();
    await expect(app.badge).toHaveText("GPU");
    await expectFields(app, "numthreads", [8, 8, 1]);
    await expectFields(app, "Groups", [32, 32, 1]);
    await expect(app.arithmetic).toContainText(/256 × 256 = 65,536 threads\s*one for each texel/);
    const saved = await app.savedPng();
    expect([saved.width, saved.height]).toEqual([256, 256]);
    expect(saved.mismatches(bitPattern)).toEqual([]);
    await expect(app.findings).toHaveCount(0);
  });

  for (const ratio of [1, 1.5, 2]) {
    test.describe(`at a pixel ratio of ${ratio}`, () => {
      test.use({ deviceScaleFactor: ratio });

      test("every texel is a sharp square of the same size", async ({ app }) => {
        await app.run(painting("vec4f(vec2f(id.xy % 2), 1, 1)", { settings: "//! size image 40 40" }));
        const shot = await app.screenshot();
        const runs = (pixels: number[]) => pixels.join(" ").match(/(\b\d+\b)( \1\b)*/g)!.map((run) => run.split(" ").length);
        const across = Array.from({ length: shot.width }, (_, x) => shot.at(x, shot.height >> 1)[0]);
        const down = Array.from({ length: shot.height }, (_, y) => shot.at(shot.width >> 1, y)[1]);
        for (const line of [across, down]) {
          // The screenshot's own edges fall on whole CSS pixels.
          const inner = line.slice(2, -2);
          expect(new Set(inner)).toEqual(new Set([0, 255]));
          expect(runs(inner)).toHaveLength(40);
          expect(new Set(runs(inner).slice(1, -1)).size).toBe(1);
        }
        const { x, y } = await app.pointOf([37, 20]);
        await app.page.mouse.move(x, y);
        await expect(app.readout).toHaveText("(37, 20) = 1.0, 0.0, 1.0, 1.0");
      });
    });
  }

  test("zooming and panning reach single texels, with exact values", async ({ app, page }) => {
    await app.run(painting("vec4f(vec2f(id.xy), -0.375, 1e6)", { format: "rgba32float", settings: "//! size image 256 256" }));
    const { x, y } = await app.pointOf([200, 100]);
    const hovered = async (dx: number) => {
      await page.mouse.move(x + dx, y + 1);
      await page.mouse.move(x + dx, y);
      await expect(app.readout).toHaveText(/^\((\d+), (\d+)\) = \1.0, \2.0, -0.375, 1000000.0$/);
      return Number(/\d+/.exec(await app.readout.innerText()));
    };
    await expect.poll(() => hovered(0)).toBe(200);
    for (let notch = 0; notch < 6; notch++) await page.mouse.wheel(0, -200);
    await expect.poll(async () => Math.abs((await hovered(-40)) - 200)).toBeLessThanOrEqual(2);

    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x - 150, y, { steps: 3 });
    await page.mouse.up();
    await expect.poll(() => hovered(0)).toBeGreaterThan(202);
    await page.locator(".result").getByRole("button", { name: "Fit" }).click();
    await expect.poll(() => hovered(0)).toBe(200);
  });

  test("alpha 0 is seen by default, and channels and range can be chosen", async ({ app }) => {
    await app.run(painting("vec4f(1, 0.2, 0.4, 0)"));
    await app.expectColour([255, 51, 102]);
    await app.button("Display options").click();
    await app.field("Channels").selectOption("Green");
    await app.expectColour([51, 51, 51]);
    await app.field("Value shown as full").fill("0.25");
    await app.expectColour([204, 204, 204]);
    expect((await app.savedPng()).mismatches(() => [204, 204, 204])).toEqual([]);
    await app.field("Channels").selectOption("Alpha");
    await app.expectColour([0, 0, 0]);
  });

  test("y up turns the picture over, on screen and in the PNG", async ({ app }) => {
    await app.run(painting("select(vec4f(0, 0, 1, 1), vec4f(1, 0, 0, 1), id.y < 8)"));
    await app.button("Display options").click();
    await app.field("y up, as in Unity").check();
    await expect.poll(async () => (await app.screenshot()).at(9, 9)).toEqual(BLUE);
    expect((await app.savedPng()).mismatches((_, y) => (y < 24 ? BLUE : RED))).toEqual([]);
    expect(await app.valueAt([2, 1])).toEqual([1, 0, 0, 1]);
  });

  test("an animation plays, pauses, steps and resets", async ({ app }) => {
    await app.run(CLOCK);
    await expect(app.page.locator(".clock")).toHaveText(/frame \d\d/);
    await app.button("Pause").click();
    const [frame, time, resolution] = await app.valueAt([1, 1]);
    expect(frame).toBeGreaterThanOrEqual(10);
    expect(time).toBeGreaterThan(0);
    expect(resolution).toBe(32);
    await app.button("Step one frame").click();
    await expect(app.readout).toContainText(`= ${frame! + 1}.0, `);
    await app.button("Reset").click();
    await expect(app.readout).toHaveText("(1, 1) = 0.0, 0.0, 32.0, 1.0");
    await app.button("Play").click();
    await expect(app.page.locator(".clock")).toHaveText(/frame \d\d/);
  });

  test("a shader sees the mouse in texels, and its button", async ({ app, page }) => {
    const settings = "//! size image 32 32\n//! set mouse mouse\n@group(0) @binding(1) var<uniform> mouse: vec3f;";
    await app.run(painting("vec4f(floor(mouse), 1)", { settings, format: "rgba32float" }));
    const { x, y } = await app.pointOf([20, 7]);
    await page.mouse.move(x, y);
    await expect(app.readout).toHaveText("(20, 7) = 20.0, 7.0, 0.0, 1.0");
    await page.mouse.down();
    await expect(app.readout).toHaveText("(20, 7) = 20.0, 7.0, 1.0, 1.0");
  });

  test("the GPU does nothing while idle or paused, and frames read nothing back", async ({ app, page }) => {
    await spyOnGpu(page);
    await app.run(CLOCK);
    await expect(page.locator(".clock")).toHaveText(/frame \d\d/);
    const playing = await gpuCallsDuring(page, 10);
    expect(playing.submit).toBeGreaterThan(0);
    expect(playing.mapAsync).toBeUndefined();
    await app.button("Pause").click();
    await expect(app.readout).toContainText("=");
    await expect.poll(() => gpuCallsDuring(page, 30)).toEqual({});
    await app.setText(painting("vec4f(0, 1, 0, 1)"));
    await app.expectColour(GREEN);
    await expect.poll(() => gpuCallsDuring(page, 30)).toEqual({});
  });
});

test.describe("the launch controls", () => {
  test("edit the text, follow it, and count spare threads and texels left out", async ({ app, page }) => {
    await spyOnGpu(page);
    await app.run(painting(WHITE, { settings: "//! size image 100 60\n//! dispatch 13 8 1" }));
    await expect(app.arithmetic).toContainText(/104 × 64 = 6,656 threads\s*656 spare/);
    const { createComputePipeline } = await gpuCalls(page);

    await app.field("Groups X").fill("12");
    await app.expectText(/^\/\/! dispatch 12 8 1$/m);
    await expect(app.arithmetic).toContainText(/384 spare\s*240 texels left out/);
    await expect.poll(() => app.valueAt([96, 0])).toEqual([0, 0, 0, 0]);
    expect(await gpuCalls(page), "a new count builds no pipeline").toMatchObject({ createComputePipeline });

    await app.field("numthreads X").fill("4");
    await app.expectText(/@workgroup_size\(4, 8\)/);
    await app.field("cover the texture").check();
    await app.expectText(/^\/\/! dispatch cover image$/m);
    await expectFields(app, "Groups", [25, 8, 1]);
    await app.field("Size Y").fill("16");
    await app.expectText(/^\/\/! size image 100 16$/m);
    await expect(app.arithmetic).toContainText(/1,600 threads\s*one for each texel/);
    await app.field("numthreads Z").fill("2");
    await app.expectText(/@workgroup_size\(4, 8, 2\)/);

    await app.replace("4, 8, 2", "10, 2");
    await expectFields(app, "numthreads", [10, 2, 1]);
    await expectFields(app, "Groups", [10, 8, 1]);
    await app.expectColour([255, 255, 255], [99, 15]);
  });

  for (const declaration of ["const SIDE", "const SIDE: u32", "override SIDE: u32"]) {
    test(`edit a size that is given by ${declaration}`, async ({ app }) => {
      const sketch = (side: number) =>
        painting("vec4f(f32(SIDE))", { format: "rgba32float", settings: `//! size image 32 32\n${declaration} = ${side};` })
          .replace("(8, 8)", "(SIDE, 2)");
      await app.run(sketch(8));
      await expectFields(app, "numthreads", [8, 2, 1]);
      await app.field("numthreads X").fill("16");
      await app.expectText(sketch(16));
      await expect(app.readout).toContainText("= 16.0, ");
      await expectFields(app, "Groups", [2, 16, 1]);
      await app.editor.press("ControlOrMeta+z");
      await app.expectText(sketch(8));
      await expectFields(app, "numthreads", [8, 2, 1]);
    });
  }

  test("name a broken limit with its value, the portable one and the device's", async ({ app, page }) => {
    await app.run(painting("vec4f(0, 1, 0, 1)"));
    const allowed = await page.evaluate(async () => (await navigator.gpu.requestAdapter())!.limits.maxComputeInvocationsPerWorkgroup);
    await app.field("numthreads X").fill("64");
    await expect(page.locator(".launch")).toContainText(
      `A group has 64 × 8 = 512 threads. WebGPU guarantees 256 everywhere, and this device allows ${allowed}.`,
    );
    await app.expectColour(GREEN, [31, 31]);
    await app.field("Size X").fill("1000000");
    await expect(app.findings.first()).toContainText(/error.*line 1.*1,000,000 texels along a side/);
  });

  test("a guess can be written down", async ({ app }) => {
    await app.run(painting(WHITE, { settings: "" }));
    await app.guesses.filter({ hasText: "256 × 256" }).getByRole("button").click();
    await app.expectText(/^\/\/! size image 256 256$/m);
    await expect(app.guesses).toHaveCount(1);
  });
});

test.describe("the page", () => {
  test("follows the system's theme until another is chosen, and remembers it and the panes", async ({ app, page }) => {
    const isDark = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).color)) > 128);
    await page.emulateMedia({ colorScheme: "dark" });
    await app.visit();
    await expect.poll(isDark).toBe(true);
    await app.button("Dark theme").click();
    await expect.poll(isDark).toBe(false);

    const width = async () => (await page.locator(".code").boundingBox())!.width;
    const before = await width();
    await page.getByRole("separator", { name: "Width of the code" }).hover();
    await page.mouse.down();
    await page.mouse.move(700, 300);
    await page.mouse.up();
    await expect.poll(width).toBeGreaterThan(before + 100);
    await page.reload();
    await expect.poll(width).toBeGreaterThan(before + 100);
    await expect.poll(isDark).toBe(false);
  });

  test("can be gone round with Tab, and every stop has a name", async ({ app, page }) => {
    await app.openExample("bit-pattern");
    const stops: string[] = [];
    await app.button("Examples").focus();
    while (stops.length < 80 && !stops.includes("tabpanel Thread IDs")) {
      if (stops.at(-1)?.includes("Shader code")) await page.keyboard.press("Escape");
      await page.keyboard.press("Tab");
      const [, role, name] = /- '?(\w+)(?: "(.*?)")?/.exec(await page.locator(":focus").ariaSnapshot()) ?? [];
      expect(name, `the name of the ${role} after ${stops.at(-1)}`).toBeTruthy();
      stops.push(`${role} ${name}`);
    }
    const wanted = ["button Share", "spinbutton numthreads X", "button Save as PNG", "application Groups", "tabpanel Thread IDs"];
    expect(stops).toEqual(expect.arrayContaining(wanted));
    await app.expectText(source("shaders/bit-pattern.wgsl"));
  });

  test("asks nothing of any other site", async ({ app, context }) => {
    const requested: string[] = [];
    context.on("request", (request) => requested.push(request.url()));
    await app.openExample("blur");
    expect(requested.filter((url) => !url.startsWith(app.url) && !url.startsWith("blob:"))).toEqual([]);
  });
});
