// The link format, written from its description and with Node's zlib.

import { deflateSync, inflateSync } from "node:zlib";

/** The fragment that opens `text`, with `view` as further pairs. */
export function linkTo(text: string, view: Record<string, string> = {}): string {
  const pairs = Object.entries(view).map(([key, value]) => `&${key}=${value}`);
  return `#v1=${deflateSync(text).toString("base64url")}${pairs.join("")}`;
}

/** The sketch that an address holds, if it holds one. */
export function textIn(address: string): string | undefined {
  const packed = /#v1=([\w-]*)/.exec(address)?.[1];
  return packed && inflateSync(Buffer.from(packed, "base64url")).toString();
}
