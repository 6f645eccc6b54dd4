// What a keystroke costs.

import type { Page } from "@playwright/test";
import { timeKeystroke } from "./support/gpu-time.ts";
import { handWritten } from "./support/hand-written.ts";
import { expect, IS_REAL_GPU, longestStall, median, painting, RED, spyOnGpu, test, timeUntil } from "./support/index.ts";
import { longShader, sketchOf, type Workload } from "./support/workload.ts";

const KEYSTROKES = 40;
/** A quick typist's, in milliseconds. */
const BETWEEN_KEYS = 80;

/** Each digit goes in front of the last, so that no cache has seen the number. */
async function typeDigits(page: Page) {
  const samples = [];
  for (let count = 0; count < KEYSTROKES; count++) {
    samples.push(await timeKeystroke(page, String(Math.floor(Math.random() * 10))));
    await page.keyboard.press("ArrowLeft");
    await page.waitForTimeout(BETWEEN_KEYS);
  }
  return { submitted: median(samples.map(({ submitted }) => submitted)), done: median(samples.map(({ done }) => done)) };
}

function workload(lines: number): Workload {
  return { code: longShader(lines), resources: [{ name: "image", size: 256 }], groups: [32, 32, 1], passes: 1 };
}

test("a keystroke in 50 lines", async ({ app, page, context, blankUrl, record }) => {
  await spyOnGpu(page);
  await app.run(sketchOf(workload(50)));
  await app.select("SEED = 0.");
  await page.keyboard.press("ArrowRight");
  const own = await typeDigits(page);
  await page.close();

  const other = await context.newPage();
  await handWritten(other, blankUrl, workload(50));
  await other.locator("textarea").evaluate((editor: HTMLTextAreaElement) => {
    editor.focus();
    editor.selectionStart = editor.selectionEnd = editor.value.indexOf("0.") + 2;
  });
  const peer = await typeDigits(other);

  await record({
    name: "Keystroke to submit, 50 lines",
    value: own.submitted,
    unit: "ms",
    peer: { name: "hand-written", value: peer.submitted },
    target: { most: 5 },
  });
  await record({
    name: "Keystroke to GPU done, 50 lines",
    value: own.done,
    unit: "ms",
    peer: { name: "hand-written", value: peer.done },
    ...(IS_REAL_GPU && { target: { most: 20 } }),
  });
});

test("typing in 2,000 lines", async ({ app, page, record }) => {
  const sketch = sketchOf(workload(2000));
  const typed = "const ADDED = 1.25 * SEED + 3.5 / 7.0; const MORE = ADDED - 2.0; // A remark, typed at speed. ";
  await app.run(sketch);
  await app.editor.press("ControlOrMeta+End");
  const stall = await longestStall(page, () => page.keyboard.type(typed, { delay: 40 }));
  const arrived = (await app.text()).slice(sketch.length);
  expect(typed.length > arrived.length || typed === arrived, `"${arrived}" is what was typed`).toBe(true);
  await record({ name: "Typing in 2,000 lines: longest stall", value: stall, unit: "ms", target: { most: 50 } });
  await record({ name: "Typing in 2,000 lines: dropped", value: typed.length - arrived.length, unit: "keys", target: { most: 0 } });
});

test.describe(() => {
  test.use({ ownBrowser: true });

  for (const engine of ["GPU", "CPU"]) {
    test(`an endless loop on the ${engine}`, async ({ app, page, record }) => {
      const settings = `//! engine ${engine}`;
      await app.open(painting("vec4f(1, 0, 0, 1)", { settings }));
      for (const [where, condition] of [["every thread", "x >= 0"], ["one thread", "x >= 0 && id.x == 201 && id.y == 77"]]) {
        await app.expectColour(RED);
        const endless = painting("vec4f(x)", { settings, before: `var x = f32(id.x); while (${condition}) { x = abs(sin(x)); }` });
        const value = await timeUntil(page, ".findings .error", /loop/, () => app.setText(endless));
        await record({ name: `Endless loop in ${where} to its message, ${engine}`, value, unit: "ms", target: { most: 2000 } });
        await app.setText(painting("vec4f(1, 0, 0, 1)", { settings }));
      }
    });
  }
});
