// The editor's tabs, which outlive a reload.

import { fill, h, icon, iconButton, keepingFocus, toast } from "./dom.js";
import { Sheet } from "./sheet.js";

const MAY_HOLD_SECRET = /secret|passw|token|credential|\.key\b|:\/\/[^\s/]*@/i;

export class EditorPage {
  #key;
  #sheets;
  #shown;
  #saving;
  #tabs = h("div.sheet-tabs");
  #body = h("div.sheet-holder");
  element = h("div.editor-page", {}, this.#tabs, this.#body);

  constructor(user) {
    this.#key = `skep.sheets.${user}`;
    const stored = sessionStorage.getItem(this.#key) ?? localStorage.getItem(this.#key);
    this.#sheets = JSON.parse(stored ?? "[]").map((saved) => this.#make(saved));
    if (this.#sheets.length === 0) this.add();
    else this.#select(this.#sheets[0]);
    addEventListener("catalogchange", () => this.#shown.listDatabases());
    addEventListener("pagehide", () => this.save());
    addEventListener("beforeunload", (event) => {
      if (this.#sheets.some((sheet) => sheet.running)) event.preventDefault();
    });
  }

  get sheet() {
    return this.#shown;
  }

  add(contents = { database: this.#shown?.database }) {
    let number = 1;
    while (this.#sheets.some(({ name }) => name === `Query ${number}`)) number++;
    const sheet = this.#make({ name: `Query ${number}`, ...contents });
    this.#sheets.push(sheet);
    this.#select(sheet);
    return sheet;
  }

  /** A text that may hold a secret, and the sessions, last only as long as the browser's tab. */
  save() {
    if (!this.#key) return;
    const all = this.#sheets.map((sheet) => sheet.saved);
    const lasting = all
      .filter(({ text }) => !MAY_HOLD_SECRET.test(text))
      .map((saved) => ({ ...saved, session: null }));
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(all));
      localStorage.setItem(this.#key, JSON.stringify(lasting));
    } catch {
      toast("The browser has no room to save the editor's text.");
    }
  }

  forget() {
    this.save();
    sessionStorage.removeItem(this.#key);
    this.#key = null;
  }

  #make(saved) {
    return new Sheet(saved, () => {
      this.#drawTabs();
      clearTimeout(this.#saving);
      this.#saving = setTimeout(() => this.save(), 500);
    });
  }

  #select(sheet) {
    this.#shown = sheet;
    this.#drawTabs();
    fill(this.#body, sheet.element);
    sheet.listDatabases();
    sheet.focus();
  }

  #close(sheet) {
    if (sheet.saved.text.trim() && !confirm(`Close ${sheet.name} and discard its text?`)) return;
    const index = this.#sheets.indexOf(sheet);
    this.#sheets.splice(index, 1);
    sheet.close();
    if (this.#sheets.length === 0) this.add();
    else if (sheet === this.#shown) this.#select(this.#sheets[Math.max(0, index - 1)]);
    else this.#drawTabs();
    this.save();
  }

  #rename(sheet) {
    sheet.name = prompt("Name of this tab", sheet.name)?.trim() || sheet.name;
    this.#drawTabs();
    this.save();
  }

  #drawTabs() {
    const tab = (sheet, index) => {
      const attributes = {
        type: "button",
        title: "Click again to rename",
        "data-key": `sheet ${index}`,
        onclick: () => (sheet === this.#shown ? this.#rename(sheet) : this.#select(sheet)),
      };
      return h(
        "div.sheet-tab",
        { "aria-current": sheet === this.#shown && "true" },
        h("button", attributes, sheet.running && icon("running"), sheet.name),
        iconButton("close", `Close ${sheet.name}`, () => this.#close(sheet)),
      );
    };
    const add = iconButton("plus", "New tab", () => this.add());
    keepingFocus(this.#tabs, () => fill(this.#tabs, this.#sheets.map(tab), add));
  }
}
