// One table: its columns, sample rows, partitions and details.

import { follow, get, post } from "./api.js";
import * as catalog from "./catalog.js";
import { emptyState, errorBox, fill, h, icon, searchBox, tabList, table } from "./dom.js";
import { bytes, count, number, time } from "./format.js";
import { highlighted, quoteName } from "./hiveql.js";
import { ResultView } from "./result_view.js";

const PARTITIONS_A_PAGE = 100;

const failure = (error) => h("div.messages", {}, errorBox(error.message));
const statistic = (text, format) => (Number(text) >= 0 ? format(Number(text)) : null);

function columnsPanel({ columns }) {
  const row = ({ name, type, comment, partitionKey }) =>
    h(
      "tr",
      {},
      h("td.code", {}, name, partitionKey && h("span.badge", {}, "partition key")),
      h("td.code.sql-type.wraps", {}, type),
      h("td.muted.wraps.grow", {}, comment),
    );
  return h("div.scroller", {}, table(["Column", "Type", "Comment"], columns.map(row)));
}

function detailsPanel({ details, properties, viewText, created }) {
  const list = (pairs) =>
    h(
      "dl",
      {},
      pairs.map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]),
    );
  return h(
    "div.scroller.details",
    {},
    list([["Created", created && time(created)], ...details].filter(([, value]) => value)),
    viewText && [h("h2", {}, "Definition"), h("pre.statement", {}, highlighted(viewText))],
    h("h2", {}, "Properties"),
    list(Object.entries(properties)),
  );
}

export class TablePage {
  element = h("div.page");
  #names; // {database, table}
  #body = h("div.page-body", { role: "tabpanel" });
  #sample;

  /** `query` opens a text in the editor. */
  constructor(database, name, query) {
    this.#names = { database, table: name };
    catalog.describe(database, name).then(
      (info) => this.#draw(info, query),
      (error) => fill(this.element, failure(error)),
    );
  }

  leave() {
    if (this.#sample?.id) post("result/cancel", { id: this.#sample.id }).catch(() => {});
    this.#sample = null;
  }

  #draw(info, query) {
    const { database, table: name } = this.#names;
    const text = `SELECT *\nFROM ${quoteName(name)}\nLIMIT 100;`;
    const facts = [
      count(info.columns.length, "column"),
      statistic(info.properties.numRows, (rows) => count(rows, "row")),
      statistic(info.properties.totalSize, bytes),
      info.properties.comment,
    ];
    const onclick = () => query({ text, database });
    const header = h(
      "header.page-header",
      {},
      h(
        "div.grow",
        {},
        h("h1", {}, h("span.muted", {}, `${database}.`), name, h("span.badge", {}, info.type)),
        h("p.muted", {}, facts.filter(Boolean).join(" · ")),
      ),
      h("button.button.primary", { type: "button", onclick }, icon("editor"), "Query"),
    );
    const panels = {
      Columns: () => columnsPanel(info),
      Sample: () => this.#samplePanel(),
      Partitions: () => this.#partitionsPanel(),
      Details: () => detailsPanel(info),
    };
    if (!info.columns.some((column) => column.partitionKey)) delete panels.Partitions;
    const tabs = Object.keys(panels).map((key) => [key, key]);
    const open = (key) => {
      this.leave();
      fill(this.#body, panels[key]());
    };
    fill(this.element, header, tabList("Views of the table", tabs, "Columns", open), this.#body);
    open("Columns");
  }

  #samplePanel(partition) {
    const view = new ResultView();
    const result = { state: "running" };
    this.#sample = result;
    view.show(result);
    post("sample", { ...this.#names, partition })
      .then(async ({ id }) => {
        result.id = id;
        if (this.#sample !== result) await post("result/cancel", { id });
        await follow(result, () => view.show(result));
      })
      .catch((error) => view.show({ state: "failed", error }));
    return view.element;
  }

  #partitionsPanel() {
    const list = h("div.scroller");
    const pager = h("div.pager");
    let filter = "";
    let wanted; // The page to fetch next. One request at a time keeps typing cheap for the server.
    const load = async (offset) => {
      const isBusy = wanted !== undefined;
      wanted = { ...this.#names, filter, offset, limit: PARTITIONS_A_PAGE };
      if (isBusy) return;
      for (let asked; asked !== wanted; ) {
        asked = wanted;
        await get("partitions", asked).then(
          (page) => show(page, asked.offset),
          (error) => fill(list, failure(error)),
        );
      }
      wanted = undefined;
    };
    const show = ({ total, partitions }, offset) => {
      const end = offset + partitions.length;
      const step = (text, disabled, to) =>
        h("button.button", { type: "button", disabled, onclick: () => load(to) }, text);
      fill(
        pager,
        total > 0 &&
          h("span.muted", {}, `${number(offset + 1)}–${number(end)} of ${number(total)}`),
        step("Previous", offset === 0, offset - PARTITIONS_A_PAGE),
        step("Next", end >= total, end),
      );
      const rows = partitions.map((partition) => this.#partitionRow(partition, panel));
      const headings = ["Partition", "Rows", "Files", "Size", "Created", "Location"];
      const none = filter ? "No partition matches" : "No partitions yet";
      fill(list, total > 0 ? table(headings, rows) : emptyState("table", none));
      list.scrollTop = 0;
    };
    const search = searchBox("Filter partitions", (text) => {
      filter = text;
      load(0);
    });
    const panel = h("div.stack", {}, h("div.toolbar", {}, search, pager), list);
    load(0);
    return panel;
  }

  #partitionRow({ name, values, location, created, rows, files, size }, panel) {
    const back = () => {
      this.leave();
      fill(this.#body, panel);
    };
    const onclick = () => {
      const button = h("button.button", { type: "button", onclick: back }, "All partitions");
      const bar = h("div.toolbar", {}, button, h("code", {}, name));
      fill(this.#body, h("div.stack", {}, bar, this.#samplePanel(values)));
    };
    return h(
      "tr",
      {},
      h("td.code", {}, h("button.link", { type: "button", title: "Sample rows", onclick }, name)),
      h("td", {}, statistic(rows, number)),
      h("td", {}, statistic(files, number)),
      h("td", {}, statistic(size, bytes)),
      h("td.muted", {}, created > 0 && time(created)),
      h("td.muted.clipped", { title: location }, location),
    );
  }
}
