import { expect, test } from "../support/index.ts";

/** Shows the model's triangle count, and the x of the camera and of the culling camera. */
const VIEWER = `//! model knot 1600
//! camera 0 0 3
//! fill indices model indices
//! set eye eye
//! set cull_eye cull-eye
struct View { eye: vec3f, cull_eye: vec3f }
@group(0) @binding(0) var<storage> indices: array<u32>;
@group(0) @binding(1) var<uniform> view: View;
@group(0) @binding(2) var image: texture_storage_2d<rgba32float, write>;
//! size image 8 8
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let triangles = f32(arrayLength(&indices) / 3);
  textureStore(image, id.xy, vec4f(triangles, round(view.eye.x), round(view.cull_eye.x), 1));
}
`;

test("a model is built once, and a dropped file replaces it", async ({ app, page }) => {
  let builds = 0;
  page.on("worker", (worker) => (builds += Number(worker.url().includes("models"))));
  await app.run(VIEWER);
  expect(await app.valueAt([0, 0])).toEqual([1600, 0, 0, 1]);
  await app.replace("/ 3", "/ 6");
  await expect.poll(() => app.valueAt([0, 0])).toEqual([800, 0, 0, 1]);
  expect(builds).toBe(1);

  await app.upload(app.button("Open"), { "square.obj": "v 0 0 0\nf 1 2 3\n" });
  await expect(app.findings.first()).toContainText("square.obj cannot be used");
  await app.upload(app.button("Open"), { "square.obj": "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n" });
  await expect.poll(() => app.valueAt([0, 0])).toEqual([1, 0, 0, 1]);
});

test("dragging turns the camera, and a frozen culling camera stays", async ({ app, page }) => {
  const quarterTurn = async () => {
    const { x, y } = await app.pointOf([6, 4]);
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x - 225, y, { steps: 3 });
    await page.mouse.up();
  };
  await app.run(VIEWER);
  await quarterTurn();
  await expect.poll(() => app.valueAt([0, 0])).toEqual([1600, 3, 3, 1]);
  await app.button("Freeze culling").click();
  await app.expectText(/\/\/! freeze 90 0 3/);
  await quarterTurn();
  await quarterTurn();
  await expect.poll(() => app.valueAt([0, 0])).toEqual([1600, -3, 3, 1]);
});
