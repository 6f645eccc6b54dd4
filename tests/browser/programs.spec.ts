import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { crc32, deflateSync } from "node:zlib";
import { expect, painting, type Playground, test } from "../support/index.ts";

const UNIFORMS = "struct U { level: f32, tint: vec4f, clock: f32 }\n@group(0) @binding(1) var<uniform> u: U;\n";

function kernel(name: string, body: string, size = "64"): string {
  return `@compute @workgroup_size(${size})
fn ${name}(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) { ${body} }
`;
}

function buffer(name: string, type: string, binding = 0, access = "read_write"): string {
  return `@group(0) @binding(${binding}) var<storage, ${access}> ${name}: ${type};\n`;
}

const DOUBLER =
  buffer("input", "array<f32>", 0, "read") +
  buffer("output", "array<f32>", 1) +
  kernel("main", "if id.x < arrayLength(&input) { output[id.x] = 2 * input[id.x]; }");

/** One row of RGBA pixels, marked with a gamma that a colour-managed decoder would apply. */
function png(pixels: number[][]): Buffer {
  const word = (value: number) => Buffer.from([value >>> 24, value >>> 16, value >>> 8, value]);
  const chunk = (type: string, ...data: Buffer[]) => {
    const body = Buffer.concat([Buffer.from(type), ...data]);
    return Buffer.concat([word(body.length - 4), body, word(crc32(body))]);
  };
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", word(pixels.length), word(1), Buffer.from([8, 6, 0, 0, 0])),
    chunk("gAMA", word(100_000)),
    chunk("IDAT", deflateSync(Buffer.from([0, ...pixels.flat()]))),
    chunk("IEND"),
  ]);
}

const cells = (app: Playground, row: number) => app.panel.locator("tbody tr").nth(row).locator("th, td");

test("sliders, pickers and sources write settings, and a drag keeps its slider", async ({ app, page }) => {
  await app.run(painting("vec4f(u.level, u.tint.gb, 1)") + UNIFORMS, { panel: "inputs" });
  await expect(app.panel.getByText("not set")).toHaveCount(3);
  const slider = (await app.field("level slider").elementHandle())!;
  const box = (await slider.boundingBox())!;
  await page.mouse.move(box.x + 5, box.y + box.height / 2);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width / 2, box.y + 5, { steps: 4 });
  await expect(app.panel.getByText("not set")).toHaveCount(2);
  await page.mouse.move(box.x + box.width + 20, box.y + 5, { steps: 4 });
  await page.mouse.up();
  await expect(app.editor).toContainText("//! set level 1 range 0 1");
  expect(await slider.evaluate((element) => element.isConnected)).toBe(true);

  await app.field("tint").fill("#00ff33");
  await expect(app.editor).toContainText("//! set tint 0 1 0.2 1");
  await expect.poll(() => app.colourAt([3, 3])).toEqual([255, 255, 51]);
  await app.field("Source of clock").selectOption("time");
  await expect(app.editor).toContainText("//! set clock time");
});

test("a CSV file fills a buffer, survives a reload, travels in the download and stays with its sketch", async ({ app, page, newTab, freshProfile }) => {
  await app.run(DOUBLER, { panel: "inputs" });
  await app.upload(app.button("Attach files"), { "Heights.CSV": "\ufeffa;b\r\n1,5;2\r\n3;-4\r\n", "Heights.CSV.meta": "guid: 1" });
  await expect(app.editor).toContainText("//! fill input data Heights.CSV");
  await expect(app.panel.getByRole("listitem")).toHaveText([/Heights.CSV\s*4 numbers/]);
  await expect.poll(() => app.valueAt([3])).toEqual([-8]);
  await app.button("Share").click();
  await expect(page.getByRole("dialog")).toContainText("A link cannot carry files");
  await expect(app.field("Link")).toHaveValue(/#v1=/);
  const link = await app.field("Link").inputValue();
  const bundle = await app.download(app.button("Download with files"));

  await page.reload();
  await app.finished();
  expect(await app.valueAt([0])).toEqual([3]);
  await app.open("// Another sketch\n//! fill input data Heights.CSV\n" + DOUBLER);
  await expect(app.findings.first()).toContainText("is not attached");

  const other = await newTab(await freshProfile());
  await other.visit(new URL(link).hash);
  await expect(other.findings.first()).toContainText("is not attached");
  await other.upload(other.button("Open"), { [bundle.name]: bundle.bytes });
  await other.finished();
  expect(await other.valueAt([2])).toEqual([6]);
  expect(await other.text()).not.toContain("embed");
  await other.page.reload();
  await other.finished();
  expect(await other.valueAt([1])).toEqual([4]);
});

test("a picture keeps its exact values, and bad files are refused by name", async ({ app }) => {
  const copy = kernel("main", "out[id.x] = round(textureLoad(photo, vec2u(id.x, 0), 0) * 255);", "2");
  await app.run(`//! size out 2\n@group(0) @binding(1) var photo: texture_2d<f32>;\n${buffer("out", "array<vec4f>")}${copy}`);
  await app.upload(app.button("Open"), { "Two.PNG": png([[200, 100, 50, 0], [10, 128, 250, 3]]) });
  await expect.poll(() => app.valueAt([0])).toEqual([200, 100, 50, 0]);
  expect(await app.valueAt([1])).toEqual([10, 128, 250, 3]);

  const refusals: [string, string | Buffer, string][] = [
    ["broken.png", "not a picture", "cannot read it as a picture"],
    ["wide.png", png(Array.from({ length: 8193 }, () => [0, 0, 0, 0])), "8,193 × 1 pixels"],
    ["ragged.csv", "1,2\n3\n", "Line 2 has 1 number"],
  ];
  for (const [name, contents, why] of refusals) {
    await app.upload(app.button("Open"), { [name]: contents });
    await expect(app.notices).toContainText(new RegExp(`${name}.*${why}`));
  }
  await expect(app.panel.getByRole("listitem")).toHaveCount(1);
});

test("a folder gives the chosen shader only the files that it needs", async ({ app, page }, { outputDir }) => {
  const files = {
    "fill.WGSL": "//! fill input data data/in.bin\n" + DOUBLER.replace("2 * input[id.x]", "triple(input[id.x])"),
    "other.wgsl": painting("vec4f(1)"),
    "lib/maths.wgsl": "fn triple(x: f32) -> f32 { return 3 * x; }\n",
    "lib/unused.wgsl": "fn unused() {}\n",
    "data/in.bin": Buffer.from(Float32Array.of(1, 2, 7).buffer),
    "data/spare.bin": "spare",
  };
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(outputDir, "project", path)), { recursive: true });
    writeFileSync(join(outputDir, "project", path), contents);
  }
  await app.run(painting("vec4f(1)"), { panel: "inputs" });
  const devtools = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    const data = { items: [], files: [join(outputDir, "project")], dragOperationsMask: 1 };
    await devtools.send("Input.dispatchDragEvent", { type, x: 700, y: 300, data });
  }
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveCount(2);
  await app.button("fill.WGSL").click();
  await expect(app.panel.getByRole("listitem")).toHaveText([/data\/in.bin\s*12 bytes/]);
  await app.finished();
  expect(await app.valueAt([2])).toEqual([21]);
  expect((await app.text()).match(/\/\/! file .*/g)).toEqual(["//! file project/lib/maths.wgsl"]);
});

test("the pass list reorders, repeats, swaps, removes and adds", async ({ app }) => {
  const passes = kernel("add", "a[id.x] += 3;") + kernel("twice", "a[id.x] *= 2; b[id.x] = 1;", "32");
  await app.run(`//! size a 64\n//! size b 64\n//! show a\n${buffer("a", "array<u32>")}${buffer("b", "array<u32>", 1)}${passes}`, { panel: "passes" });
  const first = () => app.valueAt([0]);
  expect(await first()).toEqual([6]);
  await app.panel.getByRole("button", { name: "1", exact: true }).click();
  await expect(app.arithmetic).toContainText("1 group × 64 in each");
  await app.field("Repeats of pass 2").fill("3");
  await expect.poll(first).toEqual([24]);
  await app.button("Move pass 2 up").click();
  await expect.poll(first).toEqual([3]);
  await app.button("Remove pass 2").click();
  await expect.poll(first).toEqual([0]);
  await app.button("Add a pass").click();
  await app.field("Groups of pass 2").selectOption("cover a");
  await app.button("Add a swap").click();
  await expect(app.editor).toContainText("//! dispatch twice repeat 3//! dispatch add cover a//! swap a b");
  await app.button("Remove swap 1 after pass 2").click();
  await expect(app.editor).not.toContainText("swap");
});

test("the table reaches every row of 16 million", async ({ app, page }) => {
  await app.run(`//! size big 16777216\n//! fill big index\n//! show small\n//! dispatch 1\n${buffer("big", "array<u32>")}${buffer("small", "u32", 1)}${kernel("main", "small = big[5];", "1")}`, { panel: "data" });
  await expect(cells(app, 1)).toHaveText(["1", "1"]);
  await app.field("Go to index").fill("12345678");
  await expect(cells(app, 0)).toHaveText(["12,345,678", "12345678"]);
  await cells(app, 2).first().click();
  await expect(app.field("Go to index")).toHaveValue("12345680");
  await page.mouse.wheel(0, 44);
  await expect(cells(app, 0)).toHaveText(["12,345,680", "12345680"]);
  await app.panel.getByRole("group").evaluate((scroller) => scroller.scrollTo(0, scroller.scrollHeight));
  await expect(app.panel.locator("tbody tr").last()).toContainText("16,777,215");
  expect(await app.panel.locator("tbody tr").count()).toBeLessThan(20);
});

test("a struct's parts are tabled, plotted, laid out and exported", async ({ app }) => {
  const types = "struct P { a: f32, b: vec2f, c: f32, d: vec4f }\nstruct All { count: u32, points: array<vec3f, 3> }\n";
  const body = "let x = f32(id.x); ps[id.x] = P(x, vec2f(x / 2, -x), 1, vec4f(7)); all.points[id.x] = vec3f(x); if id.x == 0 { all.count = 3; }";
  await app.run(`//! size ps 3\n${types}${buffer("ps", "array<P>")}${buffer("all", "All", 1)}${kernel("main", body, "3")}`, { panel: "data" });
  await app.field("Data of").selectOption("ps");
  await expect(cells(app, 1)).toHaveText(["1", "1.0", "0.5", "-1.0", "1.0", "7.0", "7.0", "7.0", "7.0"]);
  const csv = (await app.download(app.button("CSV"))).bytes.toString().trim().split("\n");
  expect([csv.length, csv[0], csv[3]]).toEqual([4, "a,b.x,b.y,c,d.x,d.y,d.z,d.w", "2.0,1.0,-2.0,1.0,7.0,7.0,7.0,7.0"]);
  const raw = (await app.download(app.button("Raw bytes"))).bytes;
  expect([raw.length, raw.readFloatLE(48 + 8)]).toEqual([144, 0.5]);

  await app.button("Scatter plot").click();
  await app.field("y").selectOption("b.y");
  await expect(app.panel.locator(".y-ends span")).toHaveText(["-2.0", "-0.0"]);
  const corners = await app.panel.getByRole("img", { name: "Plot" }).evaluate((plot: HTMLCanvasElement) => {
    const isInked = (x: number, y: number) => plot.getContext("2d")!.getImageData(x, y, 1, 1).data[3]! > 0;
    return [isInked(0, 0), isInked(plot.width - 1, 0), isInked(plot.width - 1, plot.height - 1)];
  });
  expect(corners).toEqual([true, false, true]);
  await app.button("Layout").click();
  await expect(app.panel.locator("li.value small")).toHaveText(["0", "8", "16", "32", "48", "56", "64", "80"]);
  await expect(app.panel).toContainText("stride of 48 bytes, of which 16 padding");
  await app.field("Data of").selectOption("all.count");
  await expect(app.panel).toContainText("stride of 16 bytes, of which 4 padding");
  await app.button("Table").click();
  await expect(cells(app, 0)).toHaveText(["0", "3"]);
  await app.field("Data of").selectOption("all.points");
  await expect(cells(app, 2)).toHaveText(["2", "2.0", "2.0", "2.0"]);
});

for (const platform of ["webgpu", "no-webgpu"] as const) {
  test.describe(platform, () => {
    test.use({ platform });

    test("an animation is recorded as a video that plays", async ({ app, page }) => {
      await app.run(painting("vec4f(1, u.level, 0.2, 1)", { settings: "//! size image 32 32\n//! set clock time" }) + UNIFORMS);
      await app.button("Record as WebM").click();
      const frame = async () => Number(/\d+/.exec(await page.locator(".clock").innerText())?.[0] ?? 0);
      await expect.poll(frame).toBeGreaterThan((await frame()) + 20);
      const video = await app.download(app.button("Record as WebM"));
      expect(video.name).toMatch(/\.webm$/);
      const player = await page.context().newPage();
      const colour = await player.evaluate(async (bytes) => {
        const film = Object.assign(document.createElement("video"), { muted: true, src: URL.createObjectURL(new Blob([bytes])) });
        await film.play();
        await new Promise((shown) => film.requestVideoFrameCallback(shown));
        const context = new OffscreenCanvas(1, 1).getContext("2d")!;
        context.drawImage(film, 0, 0, 1, 1);
        return [...context.getImageData(0, 0, 1, 1).data].slice(0, 3).map((level) => Math.round(level / 51));
      }, new Uint8Array(video.bytes));
      expect(colour).toEqual([5, 0, 1]);
    });

    test("a sweep marks the sizes that change the output, and applies one over the same threads", async ({ app }) => {
      const text = `//! size a 1024\n//! dispatch 16\n${buffer("a", "array<u32>")}${kernel("main", "a[id.x] = lane % 32;")}`;
      await app.run(text, { panel: "timing" });
      await app.button("Sweep group sizes").click();
      await expect(app.button("Use 1")).toBeVisible({ timeout: 40_000 });
      await expect(app.panel.getByRole("row").filter({ hasText: "output changes" }).locator("th")).toHaveText(["1", "8", "16"]);
      expect(await app.text()).toBe(text);
      await app.button("Use 128").click();
      expect(await app.text()).toBe(text.replace("dispatch 16", "dispatch 8 1 1").replace("(64)", "(128)"));
      await expect(app.arithmetic).toContainText("8 groups × 128");
      await app.finished();
      await app.button(/^Time/).click();
      await expect(app.panel.getByRole("row")).toHaveText([/\d [µm]s to /]);
    });
  });
}

test("the CPU engine's order changes a racy answer", async ({ app }) => {
  await app.run(`//! dispatch 4\n${buffer("last", "array<u32, 2>")}${kernel("main", "last[0] = id.x;", "1")}`, { panel: "inputs" });
  await app.field("Order of waves").selectOption("reverse");
  await expect(app.badge).toHaveText("CPU");
  await expect.poll(() => app.valueAt([0])).toEqual([0]);
  await app.field("Order of waves").selectOption("forward");
  await expect.poll(() => app.valueAt([0])).toEqual([3]);
});

test("timing an animation leaves its state alone", async ({ app }) => {
  const passes = kernel("start", "n[0] = 100;", "1") + kernel("step", "n[0] += 1 + u32(min(u.clock, 0));", "1");
  const settings = "//! set clock time\n//! dispatch start 1 once\n//! dispatch step 1\n";
  await app.run(settings + UNIFORMS + buffer("n", "array<u32, 2>") + passes, { panel: "timing" });
  await app.button("Pause").click();
  await app.button("Reset").click();
  await expect.poll(() => app.valueAt([0])).toEqual([101]);
  await app.button("Time the passes").click();
  await expect(app.panel.getByRole("row")).toHaveText([/start.*s to .*first frame only/, /step.*s to /]);
  await app.button("Step one frame").click();
  await expect.poll(() => app.valueAt([0])).toEqual([102]);
});

test("the gallery groups the examples with their thumbnails, and opens one", async ({ app, page }) => {
  await app.visit();
  await app.button("Examples").click();
  await expect(page.getByRole("dialog").getByRole("heading", { level: 3 }).first()).toHaveText("First steps");
  await expect(app.button("Prefix sum").locator("img")).not.toHaveJSProperty("naturalWidth", 0);
  await app.button("Prefix sum").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(app.editor).toContainText("// Prefix sum");
});
