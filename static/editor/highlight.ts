// Colours tokens as they are typed. Everything that needs a parser happens in a worker.

import { StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { classHighlighter } from "@lezer/highlight";

const words = (list: string) => new Set(list.split(" "));
const control = "break case const continue default discard else for if return struct switch while";

const wgsl = {
  keywords: words(`${control} alias const_assert continuing diagnostic enable fn let loop override requires var`),
  types: /^(?:[fiu]32|f16|bool|array|atomic|ptr|sampler\w*|texture_\w+|(?:vec\d|mat\dx\d)[fhiu]?|u?int\d?|float(?:\d(?:x\d)?)?)$/,
  commentsNest: true,
};

const hlsl = {
  keywords: words(`${control} cbuffer do groupshared in inline inout out register static typedef uniform unsigned`),
  types: /^(?:void|(?:bool|u?int|float|half|double|min16\w+?)(?:\d(?:x\d)?)?|\w*(?:Buffer|Texture[123]D\w*)|SamplerState|SV_\w+)$/,
  commentsNest: false,
};

const glsl = {
  keywords: words(`${control} centroid do flat highp in inout invariant layout lowp mediump out precision smooth uniform`),
  types: /^(?:void|bool|u?int|float|[biu]?vec\d|mat\d(?:x\d)?|[iu]?sampler\w+|gl_\w+)$/,
  commentsNest: false,
};

interface State {
  commentDepth: number;
}

function blockComment(stream: StringStream, state: State, nests: boolean) {
  while (state.commentDepth > 0 && !stream.eol()) {
    if (stream.match("*/")) state.commentDepth--;
    else if (nests && stream.match("/*")) state.commentDepth++;
    else stream.next();
  }
  return "comment";
}

// CodeMirror never lets go of a language, so each is made once.
const made: Record<string, Extension> = {};

export function highlighting(language: string): Extension {
  return (made[language] ??= define(language));
}

function define(language: string): Extension {
  const { keywords, types, commentsNest } = { hlsl, glsl }[language] ?? wgsl;
  const parser = StreamLanguage.define<State>({
    startState: () => ({ commentDepth: 0 }),
    token(stream, state) {
      if (state.commentDepth === 0 && stream.match("/*")) state.commentDepth = 1;
      if (state.commentDepth > 0) return blockComment(stream, state, commentsNest);
      if (stream.eatSpace()) return null;
      if (stream.match(/^\/\/!.*/)) return "meta";
      if (stream.match(/^\/\/.*/)) return "comment";
      if (stream.match(/^(?:@|#\s*)\w+/)) return "keyword";
      if (stream.match(/^"[^"]*"?/)) return "string";
      if (stream.match(/^(?:\.?\d(?:[eEpP][+-]|[\w.])*|true\b|false\b)/)) return "number";
      if (!stream.match(/^[\p{L}_][\p{L}\p{N}_]*/u)) {
        stream.next();
        return null;
      }
      const word = stream.current();
      if (keywords.has(word)) return "keyword";
      if (types.test(word)) return "typeName";
      return stream.peek() === "(" ? "labelName" : null;
    },
    languageData: { commentTokens: { line: "//", block: { open: "/*", close: "*/" } } },
  });
  return [parser, syntaxHighlighting(classHighlighter)];
}
