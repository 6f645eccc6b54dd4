// What goes wrong in a classroom. Each test has a browser of its own, and the test's time limit ends it.

import { BLUE, expect, GREEN, gpuCalls, gpuCallsDuring, painting, RED, spyOnGpu, test } from "../support/index.ts";

test.use({ ownBrowser: true });

const SKETCH = painting("vec4f(1, 0, 0, 1)");

const ENDLESS = {
  "in every thread": "var x = f32(id.x); while (x >= 0) { x = abs(sin(x)); }",
  "in one thread": "var x = 0.0; while (id.x == 201 && id.y == 77 && x >= 0) { x = abs(sin(x)); }",
  "around a barrier": "var x = 0.0; for (var i = 8u; i >= 0; i--) { x += 1; workgroupBarrier(); }",
  "within another": "var x = 0.0; for (var i = 0; i < 60000; i++) { for (var j = 0; j < 60000; j++) { x = cos(x); } }",
};

for (const engine of ["gpu", "cpu"]) {
  test(`an endless loop on the ${engine} ends in a message on its line, and all lives on`, async ({ app, page }) => {
    const settings = `//! engine ${engine}`;
    await spyOnGpu(page);
    await app.run(painting("vec4f(1)", { settings }));
    for (const [where, before] of Object.entries(ENDLESS)) {
      await test.step(where, async () => {
        await app.setText(painting("vec4f(x)", { settings, before }));
        await expect(app.findings.first()).toContainText(/error.*line 5.*loop/);
        await expect(app.status).toContainText("Stopped");
        await expect(app.picture).toBeHidden();
        await app.setText(painting("vec4f(0, 1, 0, 1)", { settings }));
        await app.expectColour(GREEN);
      });
    }
    expect(await gpuCalls(page)).toMatchObject({ requestDevice: 1 });
  });
}

test("a lost device is recovered, and the culprit waits to be asked, also after a reload", async ({ app, page, context }) => {
  await spyOnGpu(page);
  await app.run(SKETCH);
  await (await context.browser()!.newBrowserCDPSession()).send("Browser.crashGpuProcess");
  await expect(app.status).toContainText("The GPU was lost");
  await expect.poll(() => page.evaluate(() => gpuSpy.devices.length)).toBe(2);
  const { beginComputePass } = await gpuCalls(page);
  await gpuCallsDuring(page, 20);
  expect(await gpuCalls(page)).toMatchObject({ beginComputePass });
  await app.button("Run it again").click();
  await app.expectColour(RED);
  await expect(app.badge).toHaveText("GPU");

  await page.evaluate(() => gpuSpy.devices.at(-1)!.destroy());
  await expect(app.status).toContainText("Not running");
  await page.reload();
  await expect(app.status).toContainText("Not running");
  await expect(app.field("numthreads X")).toHaveValue("8");
  expect(await gpuCalls(page)).toMatchObject({ beginComputePass: 0 });
  await app.replace("1, 0, 0", "0, 0, 1");
  await app.expectColour(BLUE);
});

test.describe(() => {
  test.use({ ownBrowser: false });

  test("a compiler that crashes is restarted", async ({ app, page, expectedErrors }) => {
    expectedErrors.push(/a crash on purpose/);
    await app.run(SKETCH);
    await page.workers().find((worker) => worker.url().includes("compiler"))!.evaluate(() => {
      Reflect.set(self, "onmessage", () => {
        throw new WebAssembly.RuntimeError("a crash on purpose");
      });
    });
    await app.replace("1, 0, 0", "0, 1, 0");
    await expect(app.findings).toContainText(["The compiler crashed"]);
    await app.replace("0, 1, 0", "0, 0, 1");
    await app.expectColour(BLUE);
  });

  test("code that is nested too deeply gets an error, not a crash", async ({ app }) => {
    await app.run(SKETCH);
    for (const colour of [`vec4f(${"1 + ".repeat(20_000)}1)`, `${"(".repeat(5000)}vec4f()${")".repeat(5000)}`]) {
      await app.setText(painting(colour));
      await expect(app.findings).toContainText([/error.*line 6/]);
      await app.setText(SKETCH);
      await app.expectColour(RED);
    }
  });
});
