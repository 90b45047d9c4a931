// Suggests names from the tokens of the statement at the cursor, which need not parse yet.

import { syntaxTree } from "@codemirror/language";
import * as catalog from "./catalog.js";
import { h } from "./dom.js";
import { quoteName, words } from "./hiveql.js";

const NAME = "(?:`(?:[^`]|``)+`|\\w+)";
const BEFORE_TABLE = "from|join|into|table|view|update|using|describe|partitions|formatted";
const AFTER_TABLE_WORD = new RegExp(`\\b(?:${BEFORE_TABLE})\\s+$`, "i");
const QUALIFIER = new RegExp(`(${NAME})\\.$`);
// A look-ahead, so that what seems an alias can still start the next match.
const TABLE_USE = new RegExp(
  `(?:\\b(?:${BEFORE_TABLE})\\s+|,\\s*)(?=(?:(${NAME})\\.)?(${NAME})(?:\\s+(?:as\\s+)?(${NAME}))?)`,
  "gi",
);
const REACH = 20_000; // Characters searched on each side of the cursor.

const unquote = (name) => name?.replace(/^`|`$/g, "").replaceAll("``", "`").toLowerCase();
const orNothing = (promise) => promise.catch(() => []);

function statementAround(state, position) {
  let from = Math.max(0, position - REACH);
  let to = Math.min(state.doc.length, position + REACH);
  syntaxTree(state).iterate({
    from,
    to,
    enter(node) {
      if (node.name !== "separator") return;
      if (node.to <= position) from = node.to;
      else to = Math.min(to, node.from);
    },
  });
  return { before: state.sliceDoc(from, position), text: state.sliceDoc(from, to) };
}

function named(name, type, more) {
  return { label: name, apply: quoteName(name), type, ...more };
}

async function databaseOptions() {
  return (await orNothing(catalog.databases())).map((name) => named(name, "database"));
}

async function tableOptions(database) {
  if (!(await orNothing(catalog.databases())).includes(database)) return [];
  const tables = await orNothing(catalog.tables(database));
  return tables.map(({ name, type }) => named(name, "table", { detail: type, boost: 1 }));
}

/** The columns of the tables that `text` names or, given a qualifier, of that one. */
async function columnOptions(text, currentDatabase, qualifier) {
  const options = [];
  for (const match of text.matchAll(TABLE_USE)) {
    const [database = currentDatabase, table, alias] = match.slice(1).map(unquote);
    if (qualifier && qualifier !== table && qualifier !== alias) continue;
    if (!(await tableOptions(database)).some((option) => option.label === table)) continue;
    const { columns = [] } = await orNothing(catalog.describe(database, table));
    for (const { name, type, comment } of columns) {
      options.push(named(name, "column", { detail: type, info: comment || undefined, boost: 2 }));
    }
  }
  return options;
}

function languageOptions(typed) {
  const spell = (word) => (typed === typed.toUpperCase() ? word.toUpperCase() : word);
  const functions = [...words.functions.values()].map(({ name, signature, summary }) => ({
    label: spell(name),
    type: "function",
    info: () => h("div", {}, h("code", {}, signature), h("p", {}, summary)),
  }));
  return [...functions, ...[...words.keywords].map((w) => ({ label: spell(w), type: "keyword" }))];
}

export function completionSource(currentDatabase) {
  return async ({ state, pos, explicit }) => {
    if (/string|comment|number/.test(syntaxTree(state).resolveInner(pos, -1).name)) return null;
    const statement = statementAround(state, pos);
    const typed = statement.before.slice(-200).match(/\w*$/)[0];
    const before = statement.before.slice(0, statement.before.length - typed.length).slice(-400);
    const qualifier = unquote(before.match(QUALIFIER)?.[1]);
    const mayBeAlias = typed.length < 2 || /\bas\s+$/i.test(before);
    if ((mayBeAlias && !qualifier && !explicit) || before.endsWith("`")) return null;

    const database = currentDatabase();
    let groups;
    if (qualifier) {
      groups = [tableOptions(qualifier), columnOptions(statement.text, database, qualifier)];
    } else if (/\b(use|database|schema)\s+$/i.test(before)) {
      groups = [databaseOptions()];
    } else if (AFTER_TABLE_WORD.test(before)) {
      groups = [tableOptions(database), databaseOptions()];
    } else {
      groups = [columnOptions(statement.text, database), languageOptions(typed)];
    }
    const options = (await Promise.all(groups)).flat();
    return { from: pos - typed.length, options, validFor: typed ? /^\w+$/ : undefined };
  };
}
