// The tree of databases, tables and columns.

import * as catalog from "./catalog.js";
import { fill, h, icon, iconButton, keepingFocus, searchBox } from "./dom.js";
import { number } from "./format.js";
import { quoteName } from "./hiveql.js";

const PAGE = 200; // Children listed at a time.
const MAX_SEARCHED_DATABASES = 50; // With more, a search looks for tables only in the open ones.

export class Sidebar {
  #open;
  #limits = new Map();
  #filter = "";
  #drawing = 0;
  #insert;
  #tree = h("div.tree", { role: "tree", "aria-label": "Databases and tables" });

  /** `insert` puts text in the editor. */
  constructor(database, insert) {
    this.#open = new Set([database]);
    this.#insert = insert;
    const search = searchBox("Find a table", (text) => {
      this.#filter = text.toLowerCase();
      this.#draw();
    });
    const header = h("header", {}, search, iconButton("refresh", "Refresh", catalog.refresh));
    this.element = h("aside.sidebar", {}, header, this.#tree);
    this.#tree.onkeydown = (event) => this.#onKey(event);
    addEventListener("catalogchange", () => this.#draw());
    addEventListener("databasechosen", ({ detail }) => {
      this.#open.add(detail);
      this.#draw();
    });
    addEventListener("hashchange", () => this.#draw());
    this.#draw();
  }

  async #draw() {
    const drawing = ++this.#drawing;
    const rows = await this.#children("", 1, catalog.databases(), "No databases", (names) => {
      const searchAll = names.length <= MAX_SEARCHED_DATABASES;
      return names.map((name) => () => this.#database(name, searchAll));
    });
    if (drawing !== this.#drawing) return;
    keepingFocus(this.#tree, () => fill(this.#tree, rows));
    const first = this.#tree.querySelector("[role=treeitem]");
    if (first) first.tabIndex = 0;
    else if (this.#filter) fill(this.#tree, this.#note(1, "Nothing matches"));
  }

  /** The rows under a node. `makers` turns what was loaded into one function for each child. */
  async #children(key, level, loading, emptyText, makers) {
    try {
      const all = makers(await loading);
      if (all.length === 0) return this.#filter ? [] : [this.#note(level, emptyText)];
      const limit = this.#limits.get(key) ?? PAGE;
      const rows = await Promise.all(all.slice(0, limit).map((make) => make()));
      if (all.length <= limit) return rows;
      const showMore = () => {
        this.#limits.set(key, limit + PAGE);
        this.#draw();
      };
      const text = h("span.link", {}, `${number(all.length - limit)} more…`);
      return [rows, this.#item(`${key} more`, level, showMore, text)];
    } catch (error) {
      return [this.#note(level, h("span.danger", {}, error.message))];
    }
  }

  async #database(name, searchAll) {
    const filter = name.includes(this.#filter) ? "" : this.#filter;
    const isOpen = this.#open.has(name) || (filter !== "" && searchAll);
    const matches = (table) => `${name}.${table.name}`.includes(filter);
    const tables = isOpen
      ? await this.#children(name, 2, catalog.tables(name), "No tables", (all) =>
          all.filter(matches).map((table) => () => this.#table(name, table)),
        )
      : [];
    if (filter && tables.length === 0) return [];
    const content = [this.#twisty(name), icon("database"), h("span.name", {}, name)];
    const row = this.#item(name, 1, () => this.#toggle(name), content);
    row.setAttribute("aria-expanded", isOpen);
    return [row, tables];
  }

  async #table(database, { name, type }) {
    const key = `${database}.${name}`;
    const link = catalog.tableLink(database, name);
    const kind = icon(type.endsWith("view") ? "view" : "table");
    const content = [this.#twisty(key), kind, h("span.name", { title: name }, name)];
    const row = this.#item(key, 2, () => location.assign(link), content);
    row.setAttribute("aria-expanded", this.#open.has(key));
    row.setAttribute("aria-selected", location.hash === link);
    if (!this.#open.has(key)) return row;
    const column = (field) => () =>
      this.#item(`${key}.${field.name}`, 3, () => this.#insert(quoteName(field.name)), [
        h("span.name", { title: `Insert ${field.name}` }, field.name),
        h("span.type", { title: field.type }, field.type),
      ]);
    const loading = catalog.describe(database, name);
    return [row, await this.#children(key, 3, loading, "No columns", (t) => t.columns.map(column))];
  }

  #item(key, level, onclick, content) {
    const attributes = { role: "treeitem", tabindex: -1, "aria-level": level, "data-key": key };
    return h("div.tree-row", { ...attributes, onclick }, content);
  }

  #note(level, text) {
    return h(`div.tree-note.level-${level}`, {}, text);
  }

  #twisty(key) {
    const onclick = (event) => {
      event.stopPropagation();
      this.#toggle(key);
    };
    return h("span.twisty", { onclick }, icon("chevron"));
  }

  #toggle(key) {
    if (!this.#open.delete(key)) this.#open.add(key);
    this.#draw();
  }

  #onKey(event) {
    const rows = [...this.#tree.querySelectorAll("[role=treeitem]")];
    const row = event.target;
    const index = rows.indexOf(row);
    const expanded = row.ariaExpanded;
    const toggle = () => this.#toggle(row.dataset.key);
    const parent = () => rows.findLast((other, i) => i < index && other.ariaLevel < row.ariaLevel);
    const action = {
      ArrowDown: () => rows[index + 1]?.focus(),
      ArrowUp: () => rows[index - 1]?.focus(),
      ArrowRight: () => expanded === "false" && toggle(),
      ArrowLeft: () => (expanded === "true" ? toggle() : parent()?.focus()),
      Home: () => rows[0].focus(),
      End: () => rows.at(-1).focus(),
      Enter: () => row.click(),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
