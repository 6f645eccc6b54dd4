// A million particles by transform feedback, beside a hand-written WebGL2 loop, in alternating rounds.
// Each frame makes many steps, so that the GPU sets the pace and not the display.

import type { Page } from "@playwright/test";
import { expect, IS_REAL_GPU, median, source, test } from "./support/index.ts";
import { spyOnWorkers } from "./support/worker-calls.ts";

const PARTICLES = 1 << 20;
const [ROUNDS, FRAMES] = IS_REAL_GPU ? [3, 4] : [3, 2];
const CASES = [
  { name: "1M particles, captured", draws: false, steps: IS_REAL_GPU ? 40 : 2 },
  { name: "1M particles, captured and drawn", draws: true, steps: IS_REAL_GPU ? 10 : 1 },
];

const FOUNTAIN = source("shaders/feedback-fountain.glsl");
const [VERTEX, FRAGMENT] = FOUNTAIN.split(/\/\/! file.*/).map((file) => file.slice(file.indexOf("#version")));

/** Sets the loop up. `play` gives the times at which its frames end, with two in flight as the product has. */
function handWritten(page: Page, draws: boolean, steps: number) {
  return page.evaluateHandle(
    (work) => {
      const canvas = document.body.appendChild(Object.assign(document.createElement("canvas"), { width: 512, height: 512 }));
      const gl = canvas.getContext("webgl2", { antialias: false, depth: false, powerPreference: "high-performance" })!;
      const program = gl.createProgram();
      for (const [type, code] of [[gl.VERTEX_SHADER, work.vertex], [gl.FRAGMENT_SHADER, work.fragment]] as const) {
        const shader = gl.createShader(type)!;
        gl.shaderSource(shader, code);
        gl.compileShader(shader);
        gl.attachShader(program, shader);
      }
      gl.transformFeedbackVaryings(program, ["next_position", "next_velocity"], gl.SEPARATE_ATTRIBS);
      gl.linkProgram(program);
      gl.useProgram(program);
      gl.uniform1f(gl.getUniformLocation(program, "gravity"), 1.6);
      gl.uniform1f(gl.getUniformLocation(program, "spread"), 0.3);
      const frameLocation = gl.getUniformLocation(program, "frame");
      if (!work.draws) gl.enable(gl.RASTERIZER_DISCARD);

      const sides = [0, 1].map(() => {
        const [inputs, outputs] = [gl.createVertexArray(), gl.createTransformFeedback()];
        gl.bindVertexArray(inputs);
        gl.bindTransformFeedback(gl.TRANSFORM_FEEDBACK, outputs);
        for (const [index, name] of ["position", "velocity"].entries()) {
          const [buffer, location] = [gl.createBuffer(), gl.getAttribLocation(program, name)];
          gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
          gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(2 * work.particles).map(() => (index ? 0 : 2 * Math.random() - 1)), gl.DYNAMIC_COPY);
          gl.enableVertexAttribArray(location);
          gl.vertexAttribPointer(location, 2, gl.FLOAT, false, 0, 0);
          gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, index, buffer);
        }
        return { inputs, outputs };
      });
      gl.bindBuffer(gl.ARRAY_BUFFER, null);
      gl.bindBuffer(gl.TRANSFORM_FEEDBACK_BUFFER, null);

      let frame = 0;
      async function drawFrame(): Promise<number> {
        gl.uniform1ui(frameLocation, frame++);
        if (work.draws) gl.clear(gl.COLOR_BUFFER_BIT);
        for (let step = 0; step < work.steps; step++) {
          gl.bindVertexArray(sides[0]!.inputs);
          gl.bindTransformFeedback(gl.TRANSFORM_FEEDBACK, sides[1]!.outputs);
          gl.beginTransformFeedback(gl.POINTS);
          gl.drawArrays(gl.POINTS, 0, work.particles);
          gl.endTransformFeedback();
          sides.reverse();
        }
        const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)!;
        gl.flush();
        while (gl.clientWaitSync(fence, 0, 0) === gl.TIMEOUT_EXPIRED) await new Promise((wake) => setTimeout(wake));
        gl.deleteSync(fence);
        return performance.now();
      }

      return {
        renderer: String(gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info")!.UNMASKED_RENDERER_WEBGL)),
        async play(frames: number): Promise<number[]> {
          const ends: Promise<number>[] = [];
          while (ends.length < frames) {
            await ends.at(-2);
            ends.push(drawFrame());
          }
          const times = await Promise.all(ends);
          if (gl.getError() !== gl.NO_ERROR) throw new Error("The hand-written loop failed");
          return times;
        },
      };
    },
    { vertex: VERTEX!, fragment: draws ? FRAGMENT! : "#version 300 es\nvoid main() {}", particles: PARTICLES, draws, steps },
  );
}

for (const { name, draws, steps } of CASES) {
  test(name, async ({ app, page, freshProfile, blankUrl, record }) => {
    const settings = `//! vertices ${PARTICLES}\n//! discard ${draws ? "off" : "on"}
//! dispatch main repeat ${steps} swap position next_position swap velocity next_velocity`;
    await spyOnWorkers(page);
    await app.run(FOUNTAIN.replaceAll(/\/\/! swap.*\n/g, "").replace(/\/\/! vertices.*/, settings), { panel: "capture" });
    const pause = async () => {
      await app.button("Pause").click();
      await page.evaluate(() => Promise.all(workerCalls.map((call) => call.answered)));
    };
    await pause();

    const peerPage = await (await freshProfile()).newPage();
    await peerPage.goto(blankUrl);
    const peer = await handWritten(peerPage, draws, steps);
    expect(await peer.evaluate(({ renderer }) => renderer)).toMatch(IS_REAL_GPU ? /NVIDIA/ : /SwiftShader|llvmpipe/);

    // Frames can end in pairs, so the first two and the span of an even number make one sample.
    const count = 2 * FRAMES + 2;
    const perStep = (ends: number[]) => (ends[count - 1]! - ends[1]!) / (count - 2) / steps;
    const [ours, theirs]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      theirs.push(perStep(await peer.evaluate(({ play }, frames) => play(frames), count + 2)));
      await page.evaluate(() => (workerCalls.length = 0));
      await app.button("Play").click();
      await page.waitForFunction((frames) => workerCalls.filter((call) => call.name === "Run").length >= frames, count + 2, { polling: 250 });
      await pause();
      ours.push(perStep(await page.evaluate(() => Promise.all(workerCalls.filter((call) => call.name === "Run").map((call) => call.answered)))));
    }
    await record({
      name: `Transform feedback, ${name}: a step`,
      value: median(ours),
      unit: "ms",
      peer: { name: "hand-written WebGL2", value: median(theirs) },
      target: IS_REAL_GPU ? { ratio: 1.05 } : undefined,
    });
  });
}
