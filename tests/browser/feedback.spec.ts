// Transform feedback, on the browser's own WebGL2.

import { expect, type Playground, source, test } from "../support/index.ts";

const shader = (settings: string, code: string) => `${settings}\n#version 300 es\n${code}\n`;

/** Types of each kind, with values that floats hold exactly. */
const MIXED = `in int n;
in vec2 p;
flat out int square;
out vec3 point;
flat out uvec2 ids;
void main() {
  square = -n * n;
  point = vec3(p * 0.5, float(n) / 8.0);
  ids = uvec2(gl_VertexID, gl_InstanceID);
}`;

const bytesOf = (...parts: (Float32Array | Int32Array | Uint32Array)[]) => Buffer.concat(parts.map((part) => new Uint8Array(part.buffer)));

/** All of a buffer, as the data view saves it. */
async function saved(app: Playground, buffer: string): Promise<Buffer> {
  await app.openPanel("Data");
  await app.panel.getByLabel("Data of").selectOption({ label: buffer });
  return (await app.download(app.panel.getByRole("button", { name: "Raw bytes" }))).bytes;
}

/** The chosen vertex's value of a variable. */
const valueOf = (app: Playground, name: string) => app.panel.getByRole("row", { name: new RegExp(`^\\w+ \\w+ ${name} `) }).locator(".value");

/** Runs the exported page, and gives what it prints. */
async function runExport(app: Playground): Promise<string> {
  await app.openPanel("Capture");
  const { bytes } = await app.download(app.panel.getByRole("button", { name: "WebGL2" }));
  const page = await app.page.context().newPage();
  await page.setContent(bytes.toString());
  await expect(page.locator("pre")).toContainText(/Done|Error/);
  return page.locator("pre").innerText();
}

for (const platform of ["webgpu", "no-webgpu"] as const) {
  test.describe(platform, () => {
    test.use({ platform });

    test("both modes capture exactly the right bytes", async ({ app }) => {
      const settings = "//! vertices 6\n//! instances 2\n//! primitive triangles\n//! divisor p 1\n//! fill p values 1 2 3 4";
      await app.run(shader(`${settings}\n//! capture separate point square ids`, MIXED), { thread: "11" });
      await expect(app.badge).toHaveText("WebGL2");
      const vertices = [0, 1].flatMap((instance) =>
        [0, 1, 2, 3, 4, 5].map((n) => [Float32Array.of(instance + 0.5, instance + 1, n / 8), Int32Array.of(-n * n), Uint32Array.of(n, instance)]),
      );
      await expect(app.panel).toContainText("gl_VertexID 5gl_InstanceID 1");
      await expect(valueOf(app, "p")).toHaveText("3.0, 4.0");
      await expect(app.panel.getByRole("row", { name: "square" })).toContainText("-2544 to 47 of squaree7 ff ff ff");
      for (const [index, name] of ["point", "square", "ids"].entries()) {
        expect(await saved(app, name)).toEqual(bytesOf(...vertices.map((outputs) => outputs[index]!)));
      }

      await app.field("capture").selectOption("interleaved");
      await app.openPanel("Thread IDs");
      await expect(app.panel.getByRole("row", { name: "square" })).toContainText("-25276 to 279 of captured");
      expect(await saved(app, "captured")).toEqual(bytesOf(...vertices.flat()));
    });

    test("the twin agrees, and is timed on each engine that there is", async ({ app }) => {
      await app.openExample("feedback-two-outputs");
      await app.openPanel("Compute twin");
      await app.button("Compare").click();
      const times = /[\d.]+ [µm]s \/ [\d.]+ [µm]s/;
      await expect(app.panel.getByRole("row", { name: /^1,024/ }).getByRole("cell")).toHaveText([times, platform === "webgpu" ? times : "–", times]);
      await expect(app.panel.getByRole("img", { name: "With read-back" })).toBeVisible();

      await app.setText(source("shaders/feedback-square-roots.glsl").replace("sqrt(value);", "value == 300.0 ? 1.0 : sqrt(value);"));
      await expect(app.arithmetic).toContainText("256 threads");
      await app.button("Compare").click();
      await expect(app.panel.getByRole("status")).toContainText(/differ at 1,024 threads.*root\[300\] has 1.0 from the vertex shader, but 17.32/);
    });
  });
}

test.describe(() => {
  test.use({ platform: "no-webgpu" });

  test("a pasted shader runs with no settings, and its controls write them", async ({ app }) => {
    await app.visit();
    await app.setText("#version 300 es\nin uint n;\nuniform mat4 mvp;\nout vec4 moved;\nflat out uint twice;\nvoid main() { moved = mvp * vec4(n); twice = 2u * n; }");
    await expect(valueOf(app, "moved")).toHaveText("83.0, 83.0, 83.0, 83.0");
    await app.field("vertices").fill("100");
    await app.field("instances").fill("3");
    await expect(app.arithmetic).toContainText("3 instances × 100 vertices = 300 threads");
    await app.openPanel("Capture");
    await app.button("Capture twice sooner").click();
    await app.expectText(/capture separate twice moved/);
    await expect(app.panel.locator("figure").first()).toContainText("stride 200twice[0]4moved[0]20twice[1]");
    await app.panel.getByLabel("moved", { exact: true }).uncheck();
    await app.expectText(/capture separate twice\n/);
    await app.panel.getByLabel("feeds").selectOption("n");
    await app.expectText(/swap n twice/);
  });

  test("uniforms, blocks, matrices and textures reach the shader, here and in the exported page", async ({ app }) => {
    const settings = `//! vertices 4
//! capture interleaved
//! fill turn index
//! set lights[1].tint 1 2 3
//! set skew 1 2 3 4 5 6
//! set on 1
//! set gain 0.5
//! set steps 10 20
//! set pairs[1].count 7
//! size table 2 2
//! format table r32uint
//! fill table values 5 6 7 8
//! size volume 2
//! fill volume index
//! sampler volume nearest`;
    const code = `// </script> <!-- \` \${alert(1)} @SETUP@
struct Light { float unused; vec3 tint; };
uniform Light lights[2];
uniform mat2x3 skew;
uniform bool on;
layout(std140) uniform Block { float gain; int steps[2]; };
uniform Pair { uint count; } pairs[2];
uniform highp usampler2D table;
uniform highp sampler3D volume;
in mat2 turn;
out mat2 turned;
out vec3 lit;
flat out ivec3 found;
void main() {
  turned = transpose(turn) * gain;
  lit = on ? lights[1].tint + skew[1] : vec3(0);
  found = ivec3(steps[1] + int(pairs[1].count), texelFetch(table, ivec2(gl_VertexID % 2, 1), 0).r, texture(volume, vec3(0.9)).g);
}`;
    await app.run(shader(settings, code), { thread: "1" });
    await expect(app.panel.locator(".value")).toHaveText(["4.0, 5.0, 6.0, 7.0", "2.0, 3.0, 2.5, 3.5", "5.0, 7.0, 9.0", "27, 8, 29"]);
    const printed = await runExport(app);
    for (const line of ["turned[1] = 2, 3, 2.5, 3.5", "lit[1] = 5, 7, 9", "found[1] = 27, 8, 29"]) expect(printed).toContain(line);
  });

  for (const mode of ["separate", "interleaved"]) {
    test(`swap feeds ${mode} outputs back`, async ({ app }) => {
      const settings = `//! vertices 2\n//! capture ${mode}\n//! fill a values 0\n//! fill b values 1\n//! dispatch main once repeat 10 swap a x swap b y`;
      await app.run(shader(settings, "in int a, b;\nflat out int x, y;\nvoid main() { x = b; y = a + b; }"));
      await expect(app.panel.locator(".value")).toHaveText(["34", "55", "55", "89"]);
      expect(await runExport(app)).toContain("y[1] = 89");

      await app.openPanel("Thread IDs");
      await app.replace("once repeat 10", "repeat 1");
      await app.button("Pause").click();
      await app.button("Reset").click();
      await expect(app.panel.locator(".value")).toHaveText(["0", "1", "1", "1"]);
      await app.button("Step one frame").click();
      await expect(app.panel.locator(".value")).toHaveText(["1", "1", "1", "2"]);
      await app.replace("a + b", "a + b + 10");
      await expect(app.panel.locator(".value")).toHaveText(["1", "2", "2", "13"]);
    });
  }

  test("with the rasteriser on, the fragment shader paints, top row first", async ({ app }) => {
    const vertex = "void main() { gl_Position = vec4(-0.75, 0.75, 0, 1); gl_PointSize = 2.0; }";
    await app.run(shader("//! vertices 1\n//! size picture 8 8", vertex) + shader("", "out lowp vec4 c;\nvoid main() { c = vec4(1, 0, 1, 1); }"));
    expect((await app.savedPng()).mismatches((x, y) => (x < 2 && y < 2 ? [255, 0, 255] : [0, 0, 0]))).toEqual([]);
    await app.field("rasteriser discard").check();
    await expect(app.readout).toHaveText("[0] = -0.75, 0.75, 0.0, 1.0");
  });

  test("the examples compute what they say", async ({ app }) => {
    await app.openExample("feedback-square-roots");
    const roots = new Float32Array(new Uint8Array(await saved(app, "root")).buffer);
    expect([...roots].filter((root, index) => Math.abs(root - Math.sqrt(index)) < 1e-5)).toHaveLength(256);

    // Red rises by a sixteenth with each texel, so Sobel's sum is a half wherever the window is whole.
    const ramp = Array.from({ length: 8 }, (_, x) => `${x / 16} 0 0 1`).join(" ");
    const filter = source("shaders/feedback-image-filter.glsl").replace("256 256", "8 8").replace("strength 2", "strength 1");
    await app.run(filter.replace("fill source image landscape", `size source 8 8\n//! fill source values ${ramp}`), { thread: "4,4" });
    await expect(app.readout).toHaveText("(4, 4) = 0.55, 0.5, 0.5");

    await app.openExample("feedback-fountain");
    await app.button("Pause").click();
    await app.button("Reset").click();
    await app.openPanel("Thread IDs");
    await expect(valueOf(app, "next_velocity")).toHaveText(/^0.0, -0.026666/);
    await app.openPanel("Timeline");
    await app.button("Measure").click();
    await expect(app.panel.locator("tbody tr")).toHaveText([/^flush(.*[µm]s){5}/, /^finish(.*[µm]s){5}/, /^fence(.*[µm]s){5}/]);
  });

  test("the driver's logs land on their lines, and the last picture stays", async ({ app }) => {
    const good = shader("// 平方根 😀\n//! vertices 4", "#define ONE \\\n 1.0\n/* a\nb */ out float o;\nvoid main() { o = ONE; }");
    await app.run(good);
    for (const [text, message] of [
      [good.replace("= ONE", "= nope"), /error.*line 8.*nope is not declared/],
      [good.replace("= ONE", "= 2"), /error.*line 8.*converts nothing by itself/],
      [`${good}//! discard off\n#version 300 es\nin lowp vec2 o;\nout lowp vec4 c;\nvoid main() { c = o.xyxy; }`, /error.*line 11.*cannot link/],
      [good.replace("vertices 4", "capture oo"), /error.*line 2.*no output called oo/],
    ] as const) {
      await app.setText(text);
      await expect(app.findings.first()).toContainText(message);
      await expect(app.status).toContainText("Old picture");
    }
  });
});

test.describe(() => {
  test.use({ platform: "no-webgpu", ownBrowser: true });
  const counting = (body: string) => shader("//! vertices 500", `out float o;\nvoid main() {\no = 1.0; gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 4.0;\n${body}\n}`);

  test("an endless loop is stopped on its line", async ({ app }) => {
    await app.run(counting(""));
    const painter = shader("", "precision highp float;\nout vec4 c;\nvoid main() {\nc = vec4(0);\ndo { c.x += 1.0; } while (c.y < 1.0);\nif (c.x > 9.0) discard;\n}");
    for (const [text, message] of [
      [counting("while (gl_VertexID == 321) o += 1.0;"), /line 6.*endless in vertex 321/],
      [counting("\nfor (; o >= 0.0;) {\nfor (int i = 0; i < 3; i++) o += 1.0; }"), /line 7.*endless/],
      [counting("") + painter, /line 14.*endless/],
    ] as const) {
      await app.setText(text);
      await expect(app.findings.first()).toContainText(message);
      await expect(app.status).toContainText("Stopped");
    }
  });

  test("a long loop can be allowed", async ({ app }) => {
    // With so many vertices, ten times each one's share is still within what llvmpipe can run.
    const loop = counting("for (int i = 0; gl_VertexID == 83 && i < 2000; i++) o += 1.0;");
    await app.open(loop.replace("vertices 500", "vertices 50000"));
    await expect(app.findings.first()).toContainText("vertex 83");
    await app.findings.first().getByRole("button", { name: "Allow" }).click();
    await expect(valueOf(app, "o")).toHaveText("2001.0");
  });

  test("a lost context loses no work", async ({ app, context }) => {
    const text = shader("//! swap a b\n//! fill a zero", "in int a;\nflat out int b;\nvoid main() { b = a + 1; }");
    await app.run(text);
    await (await context.browser()!.newBrowserCDPSession()).send("Browser.crashGpuProcess");
    await expect(app.status).toContainText("The WebGL2 context was lost");
    await app.expectText(text);
    await app.button("Run it again").click();
    await expect(valueOf(app, "b")).toHaveText(/^[1-9]\d*$/);
    await expect(app.status).toBeEmpty();
  });
});
