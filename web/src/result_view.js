// One statement's outcome: its rows, chart, plan and messages.

import { get, isActive } from "./api.js";
import { Chart } from "./chart.js";
import { emptyState, errorBox, fill, h, icon, tabList, toast } from "./dom.js";
import { count, duration, number } from "./format.js";
import { Grid } from "./grid.js";
import { planView } from "./plan.js";

export function stateBadge(state, text) {
  return h(`span.state.${state}`, { title: state }, icon(state), text);
}

/** A link cannot report a refusal, so the server is asked first. */
async function download(id) {
  try {
    await get("result/csv/check", { id });
    h("a", { href: `api/result/csv?id=${id}`, download: "result.csv" }).click();
  } catch (error) {
    toast(error.message);
  }
}

function summary({ state, columns, rows, rowCount, complete, seconds = 0, progress }) {
  const time = duration(seconds);
  if (state === "queued") return `Queued · ${time}`;
  if (state === "running")
    return `Running · ${progress ? `${Math.floor(progress * 100)}% · ` : ""}${time}`;
  if (state === "cancelled") return `Cancelled after ${time}`;
  if (state === "failed") return "Failed";
  if (!columns) return `Done in ${time}`;
  if (complete && rows.length === rowCount) return `${count(rowCount, "row")} in ${time}`;
  const all = `${complete ? "" : "over "}${count(rowCount, "row")}`;
  return `First ${number(rows.length)} of ${all} in ${time}`;
}

export class ResultView {
  element = h("section.result", { "aria-label": "Result" });
  #status = h("div.result-status", { role: "status" });
  #progress = h("progress", { max: 1, "aria-label": "Progress" });
  #body = h("div.result-body", { role: "tabpanel" });
  #panels = new Map();
  #result;
  #state;
  #tab = "rows";

  /** Call it again whenever `result` has changed. */
  show(result) {
    const isNew = result !== this.#result || result.state !== this.#state;
    this.#result = result;
    this.#state = result.state;
    fill(this.#status, stateBadge(result.state, summary(result)));
    if (result.progress) this.#progress.value = result.progress;
    else this.#progress.removeAttribute("value");
    if (isNew) this.#rebuild();
    else if (isActive(result)) fill(this.#body, this.#messages());
  }

  #rebuild() {
    const result = this.#result;
    const hasRows = result.state === "finished" && Boolean(result.columns);
    const tabs = [
      hasRows && ["rows", "Rows"],
      hasRows && result.separator === undefined && ["chart", "Chart"],
      !hasRows && ["messages", "Messages"],
      result.plan?.length > 0 && ["plan", "Plan"],
      hasRows &&
        result.warnings.length > 0 && [
          "messages",
          ["Messages", h("span.badge", {}, result.warnings.length)],
        ],
    ].filter(Boolean);
    const shown = tabs.some(([key]) => key === this.#tab) ? this.#tab : tabs[0][0];
    const onselect = (key) => {
      this.#tab = key;
      this.#open(key);
    };
    const save = {
      type: "button",
      title: "Download every row",
      onclick: () => download(result.id),
    };
    const bar = h(
      "div.result-bar",
      {},
      tabList("Views of the result", tabs, shown, onselect),
      this.#status,
      hasRows && h("button.button", save, icon("download"), "CSV"),
      isActive(result) && this.#progress,
    );
    fill(this.element, bar, this.#body);
    this.#panels.clear();
    this.#open(shown);
  }

  #open(key) {
    const { columns, rows, plan } = this.#result;
    const make = {
      rows: () => this.#rows(),
      chart: () => new Chart(columns, rows).element,
      plan: () => planView(plan),
      messages: () => this.#messages(),
    }[key];
    if (!this.#panels.has(key)) this.#panels.set(key, make());
    fill(this.#body, this.#panels.get(key));
  }

  #rows() {
    const { columns, rows, separator } = this.#result;
    if (rows.length === 0) {
      return emptyState("table", "No rows", `Columns: ${columns.map((c) => c.name).join(", ")}`);
    }
    if (separator !== undefined)
      return h("pre.lines", { tabindex: 0 }, rows.map(([line]) => line).join(separator));
    return new Grid(columns, rows).element;
  }

  #messages() {
    const { state, error, place, warnings = [] } = this.#result;
    if (error || warnings.length > 0) {
      const lines = warnings.length > 0 && h("pre", {}, warnings.join("\n"));
      return h("div.messages", {}, error && errorBox(error.message, place), lines);
    }
    const [title, detail] = {
      queued: ["Queued", "The statement starts when the server has room for it."],
      running: ["Running"],
      cancelled: ["Cancelled"],
      finished: ["Done", "The statement returns no rows."],
    }[state];
    return emptyState(state, title, detail);
  }
}
