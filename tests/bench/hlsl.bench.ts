// The HLSL front end as wasm. Its GPU times are in `cargo bench -p threadlens-hlsl`.

import { expect, median, source, test } from "./support/index.ts";
import { spyOnWorkers, timeCall } from "./support/worker-calls.ts";

function longShader(): string {
  const parts = Array.from({ length: 10 }, (_, index) => `Part${index}`);
  return `//! size Result 8 8
${parts.map((part) => source("tests/bench/kernels/part.compute").replaceAll("Part", part)).join("")}
RWTexture2D<float4> Result;
static const float SEED = 0.5;
[numthreads(8, 8, 1)]
void Main(uint2 id : SV_DispatchThreadID)
{
    Result[id] = float4(SEED + ${parts.map((part) => `${part}Shade(id)`).join(" + ")}, 1);
}
`;
}

test("translating 500 lines", async ({ app, page, record }) => {
  await spyOnWorkers(page);
  await app.run(longShader());
  await app.editor.press("ControlOrMeta+End");
  await expect(app.editor).toContainText("SEED = 0.5");
  await app.select("SEED = 0.5");
  await page.keyboard.press("ArrowRight");
  const times = [];
  for (let edit = 0; edit < 15; edit++) times.push(await timeCall(page, "hlsl", "Translate", () => page.keyboard.press("1")));
  await record({ name: "HLSL, 500 lines to WGSL", value: median(times), unit: "ms", target: { most: 5 } });
});
