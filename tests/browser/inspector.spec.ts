// Findings, writers, the debugger, watches and costs, as a learner meets them.

import type { Page } from "@playwright/test";
import { expect, painting, source, test } from "../support/index.ts";

const status = (page: Page) => page.locator(".check-status");
const variable = (page: Page, name: string) =>
  page.locator(".variables tr", { has: page.getByRole("button", { name, exact: true }) }).locator(".value");
const lineNumber = (page: Page, line: number) => page.locator(".cm-lineNumbers").getByText(String(line), { exact: true });

test("a race is found unasked, opens in the debugger, and is mended by its fix", async ({ app, page }) => {
  await app.run(source("tests/cases/missing_barrier.wgsl"));
  await expect(app.findings).toHaveText([/warning.*Threads race on 64 elements of tile/]);
  await expect(page.locator(".cm-lint-marker-warning")).toHaveCount(2);
  await expect(status(page)).toHaveText("Checked frame 0: 128 threads.");

  await app.button("Debug the other thread").click();
  await expect(page.locator(".current-statement")).toContainText(["mirrored"]);
  await expect(page.locator(".summary")).toContainText("line 12: thread 31 runs this next");

  await app.button("Add workgroupBarrier()").click();
  await expect(status(page)).toHaveText("Checked frame 0: 128 threads. Nothing found.");
  await expect(app.findings).toHaveCount(0);

  await app.append("broken");
  await expect(status(page)).toHaveText("Not checked: this code cannot run.");
});

test("a long check shows its progress, and gives way to the next edit", async ({ app, page }) => {
  const before = "var x = f32(id.x); for (var i = 0; i < 3000; i++) { x = cos(x); }";
  await app.run(painting("vec4f(x, 0, 0, 1)", { settings: "//! size image 256 256", before }));
  await expect(status(page)).toHaveText(/^Checking: \d+% of frame 0 so far\.$/);
  await app.replace("3000", "1");
  await expect(status(page)).toHaveText("Checked frame 0: 65,536 threads. Nothing found.");
});

test("a texel names the thread that stored to it, whatever its ID", async ({ app, page }) => {
  await app.run(painting("vec4f(0, 1, 0, 1)", { before: "if (id.x == 31) { return; }" }).replace("id.xy,", "id.yx,"));
  await app.openPanel("Writers");
  const { x, y } = await app.pointOf([20, 3]);
  await page.mouse.click(x, y);
  await expect(page.locator(".history tr")).toHaveText([/write.*thread \(3, 20\).*line 6.*\(0\.0, 1\.0, 0\.0, 1\.0\)/]);
  await expect(page.locator(".footprint")).toContainText("image(3, 20)");

  await app.button("thread (3, 20)").click();
  await expect(page.locator(".footprint")).toContainText(/Thread \(3, 20\).*image\(20, 3\)/);
  await app.choose([5, 31]);
  await expect(page.locator(".history")).toContainText("No thread wrote it");
  await app.field("Overlay").selectOption("never written");
  await expect(app.panel).toContainText("32 of 1,024");
});

test("a row of the data table leads to its writer", async ({ app, page }) => {
  await app.run(source("tests/cases/local_as_global.wgsl"));
  await app.openPanel("Data");
  await app.field("Go to index").fill("7");
  await app.button("Who wrote it?").click();
  await expect(page.locator(".history tr")).toHaveText([/thread 7/, /thread 71/, /thread 135/, /thread 199.*200$/]);
});

test("a paused simulation is inspected from the GPU's own state", async ({ app, page }) => {
  await app.run(`//! set frame frame
@group(0) @binding(0) var<storage, read_write> count: array<u32, 4>;
@group(0) @binding(1) var<uniform> frame: u32;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) index: u32) {
  count[index] += 1 + min(frame, 0);
}`);
  await app.openPanel("Writers");
  await expect(page.locator(".clock")).toHaveText(/frame \d\d/);
  await expect(app.panel).toContainText("This is about frame 0, and the picture has moved on.");
  await app.button("Inspect the next frame").click();
  await expect(app.panel).toContainText("run on the CPU from the paused state");
  const frame = Number(/\d+/.exec(await page.locator(".clock").innerText()));
  await expect(app.panel).toContainText(`Frame ${frame},`);
  await expect(page.locator(".history .value")).toHaveText([String(frame), String(frame + 1)]);
  await expect(status(page)).toContainText(`Checked frame ${frame}:`);
});

test("the debugger stops on conditions, steps both ways and shows values under the pointer", async ({ app, page }) => {
  await app.run(source("tests/kernels/reduce.wgsl"), { thread: "0" });
  await expect(status(page)).toContainText("Checked");
  await lineNumber(page, 14).click();
  await expect(page.locator(".summary")).toContainText("line 14: true in thread 0");
  await expect(variable(page, "s")).toHaveText("128");

  await app.field("Condition on line 14").fill("s == 4 && id.x == 258");
  await app.button(/^Continue/).click();
  await expect(page.locator(".summary")).toContainText("true in thread 258 but not in 28 of the 32 active lanes");
  await page.keyboard.press("F10");
  await expect(page.locator(".summary")).toContainText("with 4 of 32 lanes of wave 0");
  await app.button("Run to the next barrier").click();
  await expect(page.locator(".summary")).toContainText("line 15: thread 258 waits here until all 256 threads have arrived");
  await expect(page.locator(".shared output")).toHaveText("[0] by index 0 on line 14, no barrier since.");
  await app.field("Expression shown for all threads").fill("lid * 2");
  await page.keyboard.press("Enter");
  await expect(page.locator(".lanes [aria-current]")).toHaveText("4");
  await page.keyboard.press("Shift+F10");
  await expect(page.locator(".summary")).toContainText("line 14");

  await page.locator(".current-statement").getByText("lid").first().hover();
  await expect(page.locator(".hover")).toContainText(/= /);
  await app.openPanel("Thread IDs");
  await expect(page.locator(".current-line")).toHaveCount(0);
});

test.describe(() => {
  test.use({ platform: "no-webgpu" });

  test("HLSL is checked, debugged and watched on its own lines", async ({ app, page }) => {
    await app.run(source("tests/cases/fence_without_sync.compute"), { thread: "5" });
    await expect(app.findings).toHaveText([/The barrier on line 17 makes no thread wait/]);
    await app.openPanel("Debugger");
    await expect(page.locator(".variables tr")).toHaveText(["slot5uint"]);

    await app.replace("slot + 1;", "slot + 1; //! watch tile[5]");
    await expect(page.getByRole("tab", { name: "Watch" })).toHaveAttribute("aria-selected", "true");
    await expect(app.panel).toContainText("64 of 64 threads");
    await expect(app.panel.locator("thead tr")).toHaveText("thread 56");
  });

  test("costs are shown for each line, and groups on compute units", async ({ app, page }) => {
    await app.run(source("tests/cases/missing_guard.fixed.wgsl").replace("squares[gid.x]", "squares[gid.x * 37u % 100u]"));
    await app.openPanel("Cost");
    await expect(app.panel.locator("tbody tr").last()).toHaveText(/^line 10squares.*;100478%write squares: 3\.\d segments where 1 would do$/);
    await expect(page.locator(".costs [title]")).toHaveText(["128", "100"]);
    await app.button("Compute units").click();
    await expect(app.panel).toContainText("A group is cut into 2 waves.");
    await expect(app.panel.locator(".resident button")).toHaveCount(2);
  });
});
