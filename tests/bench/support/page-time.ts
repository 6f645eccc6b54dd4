// Times taken within the page, in milliseconds, so that Playwright's own delays do not count.

import type { Page } from "@playwright/test";

/** From the last key, paste or press that `act` makes until an element at `selector` has matching text. */
export async function timeUntil(page: Page, selector: string, text: RegExp, act: () => Promise<unknown>): Promise<number> {
  const watch = await page.evaluateHandle(
    ([place, wanted]) => {
      let began: number | undefined;
      const finished = new AbortController();
      for (const name of ["keydown", "beforeinput", "pointerup"]) {
        addEventListener(name, () => (began = performance.now()), { capture: true, signal: finished.signal });
      }
      const took = new Promise<number>((resolve) => {
        const observer = new MutationObserver(() => {
          if (began && [...document.querySelectorAll(place)].some((element) => wanted.test(element.textContent))) {
            resolve(performance.now() - began);
            observer.disconnect();
            finished.abort();
          }
        });
        observer.observe(document.body, { subtree: true, childList: true, characterData: true });
      });
      return { took };
    },
    [selector, text] as const,
  );
  await act();
  return watch.evaluate(({ took }) => took);
}

/** The longest that the page's thread keeps a timer waiting during `act`, to within 4 ms. */
export async function longestStall(page: Page, act: () => Promise<unknown>): Promise<number> {
  const watch = await page.evaluateHandle(() => {
    const state = { last: performance.now(), longest: 0, timer: 0 };
    state.timer = window.setInterval(() => {
      state.longest = Math.max(state.longest, performance.now() - state.last);
      state.last = performance.now();
    }, 4);
    return state;
  });
  await act();
  return watch.evaluate(({ timer, longest }) => (clearInterval(timer), longest));
}

/** The processor time of the page's thread during `act`: script, style, layout and paint. */
export async function busyTime(page: Page, act: () => Promise<unknown>): Promise<number> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const total = async () => (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration")!.value;
  const before = await total();
  await act();
  const seconds = (await total()) - before;
  await session.detach();
  return seconds * 1000;
}
