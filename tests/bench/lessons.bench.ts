// How long a learner waits for a verdict.

import { expect, median, test, timeUntil } from "./support/index.ts";

for (const language of ["wgsl", "hlsl"]) {
  test(`checking exercises in ${language}`, async ({ app, page, record }) => {
    const times = [];
    for (const lesson of ["groups", "flatten", "3d", "reduction", "uniforms"]) {
      await app.visit(`#lesson=${lesson}&in=${language}`);
      await expect(app.page.locator(".check-status")).toHaveText(/^Checked/);
      for (const name of ["Hint", "Hint", "Show the solution"]) await app.button(name).click();
      times.push(await timeUntil(page, ".response", /Correct/, () => app.button("Check").click()));
    }
    const name = `Checking a right answer in ${language.toUpperCase()}`;
    await record({ name: `${name}, median of 5 lessons`, value: median(times), unit: "ms", target: { most: 300 } });
    await record({ name: `${name}, worst`, value: Math.max(...times), unit: "ms", target: { most: 300 } });
  });
}
