import type { Page } from "@playwright/test";
import { expect, Pixels, type Playground, test } from "../support/index.ts";
import { serve } from "../support/server.ts";

/** Downloads the sketch as a page, and opens that with nothing else beside it. It plays one frame. */
async function openExport(app: Playground): Promise<Page> {
  await app.button("Share").click();
  const { name, bytes } = await app.download(app.button("Download as a web page"));
  expect(name).toMatch(/\.html$/);
  const server = await serve(async () => ({ body: bytes }));
  const page = await app.page.context().newPage();
  await page.addInitScript(() => (window.requestAnimationFrame = () => 0));
  await page.goto(server.url);
  await server.close();
  return page;
}

async function shown(page: Page): Promise<Pixels> {
  const clip = await page.locator("canvas").evaluate((canvas: HTMLCanvasElement) => {
    Object.assign(canvas.style, { position: "fixed", left: 0, top: 0, height: "auto" });
    return { x: 0, y: 0, width: canvas.width, height: canvas.height };
  });
  return Pixels.decode(page, await page.screenshot({ clip }));
}

async function expectSamePicture(app: Playground) {
  const saved = await app.savedPng();
  const page = await openExport(app);
  await expect.poll(async () => (await shown(page)).mismatches((x, y) => saved.at(x, y), 1).concat(await page.locator("pre").allInnerTexts())).toEqual([""]);
  expect((await shown(page)).width).toBe(saved.width);
}

for (const example of ["bit-pattern", "blur-shared-tile", "bitonic-sort", "prefix-sum", "matrix-product", "dispatch-3d"]) {
  test(`the exported ${example} shows the same picture`, async ({ app }) => {
    await app.openExample(example);
    await expectSamePicture(app);
  });
}

const SKETCHES = {
  "HLSL with a large group and a texture that it reads": `
    RWTexture2D<float4> Result;
    [numthreads(32, 32, 1)] void Main(uint3 id : SV_DispatchThreadID, uint3 local : SV_GroupThreadID) {
      Result[id.xy] = Result[id.xy] + float4(local.x / 31.0, id.y / 255.0, 0.5, 0);
    }`,
  "compute.toys code": `
    //! size screen 128 96
    @compute @workgroup_size(16, 16) fn main_image(@builtin(global_invocation_id) id: uint3) {
      let uv = float2(id.xy) / float2(textureDimensions(screen));
      textureStore(screen, id.xy, textureSampleLevel(channel0, trilinear, uv, 1.5));
    }`,
  "a buffer of numbers": `
    //! size cells 64 48
    //! fill cells random 5 range -3 9
    @group(0) @binding(0) var<storage, read_write> cells: array<vec2i>;
    @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) { cells[id.y * 64 + id.x].x += i32(id.x); }`,
};

for (const [name, text] of Object.entries(SKETCHES)) {
  test(`an export of ${name} shows the same picture`, async ({ app }) => {
    await app.run(text);
    await expectSamePicture(app);
  });
}

test("an export has the sketch's passes, and its text stays text", async ({ app }) => {
  await app.open(`// </title><script>document.body.remove()</script> <!-- <script> \`\${document.body.remove()} \\
    //! fill counts values 3 1 1
    //! set scale 10
    //! set step repeat
    //! dispatch seed indirect counts once
    //! dispatch shift 1 repeat 3 swap a b
    @group(0) @binding(0) var<storage, read_write> a: array<u32, 3>;
    @group(0) @binding(1) var<storage, read_write> b: array<u32, 3>;
    @group(2) @binding(0) var<storage> counts: vec3u;
    @group(2) @binding(1) var<uniform> step: u32;
    override scale: u32;
    @compute @workgroup_size(1) fn seed(@builtin(workgroup_id) id: vec3u) { a[id.x] = id.x + 7; }
    @compute @workgroup_size(3) fn shift(@builtin(local_invocation_index) i: u32) { b[i] = a[i] * scale + step; }`);
  await app.finished();
  const page = await openExport(app);
  await expect(page.locator("output")).toHaveText("a: 7012 8012 9012 b: 701 801 901 counts: 3 1 1");
  expect(await page.title()).toContain("</title><script>");
});
