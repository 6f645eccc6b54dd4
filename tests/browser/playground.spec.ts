import { bitPattern, expect, painting, test } from "../support/index.ts";

test("the first screen shows the bit pattern", async ({ app }) => {
  await app.visit();
  await app.finished();
  await expect(app.badge).toHaveText("GPU");
  const saved = await app.savedPng();
  expect([saved.width, saved.height]).toEqual([256, 256]);
  expect(saved.mismatches(bitPattern)).toEqual([]);
  expect(await app.colourAt([21, 10])).toEqual(bitPattern(21, 10));
  expect(await app.valueAt([15, 16])).toEqual([0, 1, 0, 1]);
});

test("an edit runs at once", async ({ app }) => {
  await app.run(painting("vec4f(1, 0, 0, 1)"));
  await app.replace("1, 0, 0", "0, 0, 1");
  expect(await app.text()).toBe(painting("vec4f(0, 0, 1, 1)"));
  await expect.poll(() => app.colourAt([3, 3])).toEqual([0, 0, 255]);
});
