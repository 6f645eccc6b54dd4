// Times the page's calls to its workers. A message is `[number, name, bytes]`, and a reply has no name.

import type { Page } from "@playwright/test";

export interface WorkerCall {
  /** Such as `cpu`. */
  worker: string;
  name: string;
  sent: number;
  answered: Promise<number>;
}

declare global {
  var workerCalls: WorkerCall[];
}

/** Call it before the page is visited. */
export async function spyOnWorkers(page: Page) {
  await page.addInitScript(() => {
    globalThis.workerCalls = [];
    globalThis.Worker = class extends Worker {
      readonly waiting = new Map<number, (time: number) => void>();

      constructor(
        readonly script: string | URL,
        options?: WorkerOptions,
      ) {
        super(script, options);
        this.addEventListener("message", ({ data: [number, name] }) => name || this.waiting.get(number)?.(performance.now()));
      }

      override postMessage(message: [number, string], transfer: never) {
        const answered = new Promise<number>((resolve) => this.waiting.set(message[0], resolve));
        workerCalls.push({ worker: String(this.script).replace(".js", ""), name: message[1], sent: performance.now(), answered });
        super.postMessage(message, transfer);
      }
    };
  });
}

/** Milliseconds from sending to answer, of the first such call that `act` causes. */
export async function timeCall(page: Page, worker: string, name: string, act: () => Promise<unknown>): Promise<number> {
  await page.evaluate(() => (workerCalls.length = 0));
  await act();
  const call = await page.waitForFunction(
    (wanted) => workerCalls.find((each) => each.worker === wanted.worker && each.name === wanted.name),
    { worker, name },
    { polling: 100 },
  );
  return call.evaluate(async (found) => (await found!.answered) - found!.sent);
}
