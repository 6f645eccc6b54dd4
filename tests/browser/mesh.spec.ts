// Mesh shaders in the page.

import { expect, test } from "../support/index.ts";

const BACKGROUND = [20, 24, 33];

/** Task group `t` of 3 launches `t` mesh groups. Each draws a triangle from its thread 1, in the row of its task group. */
const ROWS = `//! dispatch 3
//! size picture 64 64
enable wgpu_mesh_shader;
struct Payload { row: u32 }
struct Vertex { @builtin(position) position: vec4f }
struct Triangle { @builtin(triangle_indices) corners: vec3u, @per_primitive @location(0) colour: vec3f }
struct Output {
  @builtin(vertices) vertices: array<Vertex, 3>, @builtin(primitives) triangles: array<Triangle, 1>,
  @builtin(vertex_count) vertex_count: u32, @builtin(primitive_count) triangle_count: u32,
}
var<task_payload> payload: Payload;
var<workgroup> output: Output;
@task @payload(payload) @workgroup_size(1)
fn launch(@builtin(workgroup_id) group: vec3u) -> @builtin(mesh_task_size) vec3u {
  payload.row = group.x;
  return vec3(group.x, 1, 1);
}
@mesh(output) @payload(payload) @workgroup_size(3)
fn build(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let corner = vec2f(vec2(group.x + thread % 2, payload.row + thread / 2)) - vec2(1, 2);
  output.vertices[thread].position = vec4(corner, 0.5, 1);
  if thread == 1 {
    output.vertex_count = 3;
    output.triangle_count = 1;
    output.triangles[0] = Triangle(vec3(0, 1, 2), vec3(f32(group.x), 1, 0));
  }
}`;

for (const [engine, settings] of [["GPU", ""], ["CPU", "//! engine cpu\n"]] as const) {
  test(`a click on a triangle that the ${engine} drew leads to its thread`, async ({ app, page }) => {
    await app.run(settings + ROWS);
    await expect(app.badge).toContainText(engine);
    const picture = await app.savedPng();
    const corners = [picture.at(4, 60), picture.at(36, 60), picture.at(4, 28), picture.at(36, 28)];
    expect(corners).toEqual([[0, 255, 0], BACKGROUND, [0, 255, 0], [255, 255, 0]]);

    const { x, y } = await app.pointOf([36, 28]);
    await page.mouse.click(x, y);
    await expect(app.panel).toContainText("Thread 1 made triangle 0");
    await expect(app.panel.locator(".counts div")).toHaveText(["task groups3", "mesh groups3", "triangles drawn3"]);
    await expect(app.field("Task group")).toHaveValue("2");
    await expect(app.field("Mesh group")).toHaveValue("1");
    await expect(app.panel).toContainText("row: 2");

    await app.button("Debug this thread").click();
    await expect(app.panel.getByRole("row", { name: /^group/ }).first()).toContainText("1, 0, 0");
  });
}

test("colouring by thread is a setting, and too little room is reported with a fix", async ({ app }) => {
  await app.run(ROWS);
  await app.openPanel("Mesh");
  await app.field("Colour by").selectOption("thread");
  await app.expectText(/\/\/! colour thread/);
  await app.expectColour([213, 94, 0], [36, 28]);

  await app.setText(`//! size mesh_groups 2\n${ROWS}`);
  await expect(app.findings.first()).toContainText("3 mesh groups were launched");
  await app.button("Make room for 3").first().click();
  await app.expectColour([255, 255, 0], [36, 28]);
});
