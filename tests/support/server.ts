// A plain file server, as a teacher or GitHub Pages would run: no special headers, and a sub-path.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
/** The built site. `THREADLENS_SITE` names another than `dist/`. */
export const SITE = process.env.THREADLENS_SITE ?? join(REPOSITORY, "dist");

const SUB_PATH = "/some/folder/";
const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export interface Reply {
  body: Buffer | AsyncIterable<Buffer>;
  headers?: Record<string, string>;
}

export interface Server {
  /** Ends in a slash. */
  url: string;
  close(): Promise<void>;
}

/** Answers for a path within the site, or rejects where there is no such file. */
export type Files = (path: string) => Promise<Reply>;

export function folder(root: string) {
  return async (path: string) => ({ body: await readFile(join(root, path)) });
}

/** Listens on a free loopback port. */
export async function serve(files: Files = folder(SITE)): Promise<Server> {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://localhost");
    const path = pathname.slice(SUB_PATH.length).replace(/(^|\/)$/, "$1index.html");
    const reply = pathname.startsWith(SUB_PATH) ? await files(path).catch(() => undefined) : undefined;
    const type = TYPES[extname(path)] ?? "text/plain";
    response.writeHead(reply ? 200 : 404, { "content-type": type, ...reply?.headers });
    if (!reply || Buffer.isBuffer(reply.body)) response.end(reply?.body);
    // A tab that closes cuts its downloads short.
    else await pipeline(reply.body, response).catch(() => {});
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${SUB_PATH}`,
    close() {
      server.closeAllConnections();
      return new Promise((closed) => server.close(() => closed()));
    },
  };
}
