// The frame around the pages, and the choice of page by the address's fragment.

import { post } from "./api.js";
import { fill, h, icon, iconButton, splitter, toast } from "./dom.js";
import { EditorPage } from "./editor_page.js";
import { QueriesPage, QueryPage } from "./queries_page.js";
import { Sidebar } from "./sidebar.js";
import { TablePage } from "./table_page.js";

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  localStorage.setItem("skep.theme", root.dataset.theme === system ? "" : root.dataset.theme);
}

export class Shell {
  element = h("div.shell");
  #me;
  #editor;
  #page;
  #main = h("main");
  #links = {
    editor: h("a", { href: "#editor" }, icon("editor"), "Editor"),
    queries: h("a", { href: "#queries" }, icon("queued"), "Queries"),
  };

  constructor(me) {
    this.#me = me;
    this.#editor = new EditorPage(me.user);
    const sidebar = new Sidebar(this.#editor.sheet.database, (text) => {
      this.#showEditor();
      this.#editor.sheet.insert(text);
    });
    const menu = iconButton("menu", "Tables", () => this.element.classList.toggle("browsing"));
    menu.classList.add("menu");
    const bar = h(
      "header.top-bar",
      {},
      menu,
      h("span.brand", {}, h("img", { src: "icon.svg", alt: "" }), "Skep"),
      h("nav.grow", {}, Object.values(this.#links)),
      h("span.user", {}, me.user),
      iconButton("theme", "Switch between light and dark", switchTheme),
      me.signedIn && iconButton("leave", "Sign out", () => this.#signOut()),
    );
    const divider = splitter("Width of the sidebar", this.element, "--sidebar-width", true);
    fill(this.element, bar, sidebar.element, divider, this.#main);
    addEventListener("hashchange", () => this.route());
    addEventListener("keydown", (event) => {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
      event.preventDefault();
      this.element.classList.add("browsing");
      sidebar.element.querySelector("input").select();
    });
  }

  route() {
    const [name, query] = location.hash.slice(1).split("?");
    const { database, table, id } = Object.fromEntries(new URLSearchParams(query));
    const edit = (contents) => {
      this.#showEditor();
      this.#editor.add(contents);
    };
    this.#page?.leave?.();
    if (name === "table") this.#show(new TablePage(database, table, edit), `${database}.${table}`);
    else if (name === "queries") this.#show(new QueriesPage(this.#me.admin), "Queries", "queries");
    else if (name === "query") this.#show(new QueryPage(id, edit), "Query", "queries");
    else this.#show(this.#editor, "Editor", "editor");
  }

  #showEditor() {
    location.assign("#editor");
    this.route();
  }

  #show(page, title, section) {
    this.element.classList.remove("browsing");
    if (page === this.#page) return;
    this.#page = page;
    document.title = `${title} · Skep`;
    for (const [name, link] of Object.entries(this.#links)) {
      link.ariaCurrent = name === section ? "page" : null;
    }
    fill(this.#main, page.element);
    page.sheet?.focus();
  }

  async #signOut() {
    try {
      await post("sign-out");
      this.#editor.forget();
      location.reload();
    } catch (error) {
      toast(error.message);
    }
  }
}
