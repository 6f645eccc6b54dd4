// What format 1 has stored and shared, exactly as it did. Every later version must open all of it.

import { expect, test } from "../support/index.ts";

const TEXT = `// Squares 平方
//! size out 8
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) { out[id.x] = id.x * id.x; }
`;
const LINK = "#v1=eJwdjTuOwjAURfus4k6XoBFB0CBgIu-BEqHoJfZETxNseLETPmIbbISKBcE6GFOd09xz8xzrQyAxHZ6P--v2SPL8Cx2fDVzwmCeqERf26SSDqthqtk30nmTVeSfUmG-IIV0Owt4UcbQAidBpFWbTYpmo2u32wRuowcnfJ1bGfDrP8GuxI7apqgK3_l-a1lXUlmx7V5NnZ0vWGVgv0Jt6FjJc4sGG9fi4xQ8iMfpgiWvyBg0IRtc&thread=5,0,0";
const DRAFT = String.raw`{"format":1,"saved":1798891200000,"name":"squares.wgsl","text":"// Squares 平方\n//! size out 8\n@group(0) @binding(0) var<storage, read_write> out: array<u32>;\n@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) { out[id.x] = id.x * id.x; }\n","lesson":"","files":[]}`;

test("a link of format 1 opens whole, with its view", async ({ app }) => {
  await app.visit(LINK);
  await expect(app.readout).toHaveText("[5] = 25");
  expect(await app.text()).toBe(TEXT);
});

test("a draft of format 1 opens whole", async ({ app, page }) => {
  await page.addInitScript((record) => localStorage.setItem("threadlens.draft.1798891200000-1", record), DRAFT);
  await app.visit();
  await app.finished();
  expect(await app.text()).toBe(TEXT);
  expect(await app.valueAt([7])).toEqual([49]);
  expect((await app.download(app.button("Download"))).name).toBe("squares.wgsl");
});
