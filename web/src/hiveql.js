// HiveQL's words and tokens. The server names the keywords and functions.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { highlightCode, tags } from "@lezer/highlight";
import { get } from "./api.js";
import { h } from "./dom.js";

export const words = { keywords: new Set(), functions: new Map() };

const TYPES = new Set(
  `array bigint binary boolean char date decimal double float int integer map numeric smallint
   string struct timestamp tinyint uniontype varchar`.split(/\s+/),
);

export async function loadWords() {
  const { keywords, functions } = await get("language");
  words.keywords = new Set(keywords.map((word) => word.toLowerCase()));
  words.functions = new Map(functions.map((info) => [info.name, info]));
}

export function quoteName(name) {
  const isPlain = /^[a-z]\w*$/i.test(name) && !words.keywords.has(name.toLowerCase());
  return isPlain ? name : `\`${name.replaceAll("`", "``")}\``;
}

/** Reads on in a string, quoted name or comment, which may span lines. */
function readEnclosed(stream, state) {
  const style = { "*/": "comment", "`": "variableName" }[state.closer] ?? "string";
  while (!stream.eol()) {
    if (stream.match(state.closer)) {
      state.closer = null;
      break;
    }
    if (stream.next() === "\\" && style === "string") stream.next();
  }
  return style;
}

function wordStyle(stream) {
  const word = stream.current().toLowerCase();
  if (stream.string[stream.start - 1] === ".") return "variableName";
  if (TYPES.has(word)) return "typeName";
  if (word === "null" || word === "true" || word === "false") return "atom";
  if (stream.peek() === "(" && words.functions.has(word)) return "variableName.function";
  return words.keywords.has(word) ? "keyword" : "variableName";
}

function token(stream, state) {
  if (state.closer) return readEnclosed(stream, state);
  if (stream.eatSpace()) return null;
  if (stream.match(/^--.*/)) return "comment";
  if (stream.match(/^(\/\*|['"`])/)) {
    state.closer = stream.current() === "/*" ? "*/" : stream.current();
    return readEnclosed(stream, state);
  }
  if (stream.match(/^\$\{[^}]*\}/)) return "meta";
  if (stream.match(/^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?(bd|[dflsy])?(?!\w)/i)) return "number";
  if (stream.match(/^\w+/)) return wordStyle(stream);
  return stream.next() === ";" ? "separator" : null;
}

export const language = StreamLanguage.define({
  name: "hiveql",
  startState: () => ({ closer: null }),
  token,
  languageData: {
    commentTokens: { line: "--" },
    closeBrackets: { brackets: ["(", "[", "'", '"', "`"] },
  },
});

const style = HighlightStyle.define([
  { tag: tags.keyword, class: "sql-keyword" },
  { tag: tags.typeName, class: "sql-type" },
  { tag: tags.function(tags.variableName), class: "sql-function" },
  { tag: tags.string, class: "sql-string" },
  { tag: [tags.number, tags.atom, tags.meta], class: "sql-number" },
  { tag: tags.comment, class: "sql-comment" },
]);

export const highlighting = syntaxHighlighting(style);

/** Coloured text, for use outside the editor. */
export function highlighted(text) {
  const nodes = [];
  const add = (piece, name) => nodes.push(name ? h("span", { class: name }, piece) : piece);
  highlightCode(text, language.parser.parse(text), style, add, () => add("\n"));
  return nodes;
}
