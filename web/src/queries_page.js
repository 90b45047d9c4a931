// Running and past statements, from every kind of client.

import { get, isActive, post } from "./api.js";
import {
  choice,
  emptyState,
  errorBox,
  fill,
  h,
  icon,
  iconButton,
  keepingFocus,
  searchBox,
  table,
  toast,
} from "./dom.js";
import { capitalised, count, duration, number, time } from "./format.js";
import { highlighted } from "./hiveql.js";
import { planView } from "./plan.js";
import { stateBadge } from "./result_view.js";

const REFRESH_MS = 1000;
const STATES = Object.entries({
  "": "All",
  active: "Running",
  finished: "Finished",
  failed: "Failed",
  cancelled: "Cancelled",
});

function cancelButton({ id }) {
  const onclick = () => post("query/cancel", { id }).catch((error) => toast(error.message));
  return h("button.button", { type: "button", "data-key": `cancel ${id}`, onclick }, "Cancel");
}

function stateOf({ state, progress }) {
  const percent = state === "running" && progress ? ` ${Math.floor(progress * 100)}%` : "";
  return stateBadge(state, capitalised(state) + percent);
}

/** Calls `draw` with each new answer of `fetch`, every second while the page is in view. */
class Poller {
  #timer;
  #round = 0;
  #last;

  constructor(fetch, draw) {
    this.poll = async () => {
      this.stop();
      const round = this.#round;
      const answer = document.hidden ? null : await fetch().catch((e) => ({ failure: e.message }));
      if (round !== this.#round) return;
      this.#timer = setTimeout(this.poll, REFRESH_MS);
      // Replacing a button while it is held down would lose the click.
      if (this.#last && document.querySelector("main :is(a, button):active")) return;
      const text = JSON.stringify(answer);
      if (answer && text !== this.#last) draw(answer);
      this.#last = text;
    };
    this.poll();
  }

  stop() {
    this.#round++;
    clearTimeout(this.#timer);
  }
}

export class QueriesPage {
  #wanted = { filter: "", state: "" };
  #list = h("div.scroller");
  #count = h("span.muted.pager");
  #poller = new Poller(
    () => get("queries", this.#wanted),
    (answer) => keepingFocus(this.#list, () => this.#draw(answer)),
  );

  constructor(isAdmin) {
    const setter = (name) => (value) => {
      this.#wanted[name] = value;
      this.#poller.poll();
    };
    const scope = isAdmin ? "Everyone's statements" : "Your statements";
    const title = [h("h1", {}, "Queries"), h("p.muted", {}, `${scope}, from every client`)];
    this.element = h(
      "div.page",
      {},
      h("header.page-header", {}, h("div", {}, title)),
      h(
        "div.toolbar",
        {},
        searchBox("Filter by text or user", setter("filter")),
        choice("State", STATES, "", setter("state")),
        this.#count,
      ),
      this.#list,
    );
  }

  leave() {
    this.#poller.stop();
  }

  #draw({ failure, queries, total }) {
    if (failure) {
      fill(this.#list, h("div.messages", {}, errorBox(failure)));
      return;
    }
    const part = queries.length < total ? `Latest ${number(queries.length)} of ` : "";
    fill(this.#count, part + count(total, "statement"));
    const row = (query) => {
      const link = { href: `#query?id=${query.id}`, "data-key": query.id };
      return h(
        "tr",
        {},
        h("td", {}, stateOf(query)),
        h("td.code.clipped", {}, h("a", link, query.text)),
        h("td", {}, query.user),
        h("td.muted", {}, query.client),
        h("td.muted", {}, time(query.started)),
        h("td", {}, duration(query.seconds)),
        h("td", {}, isActive(query) ? cancelButton(query) : number(query.rowCount)),
      );
    };
    const headings = ["State", "Statement", "User", "Client", "Started", "Time", "Rows"];
    const none = emptyState("queued", "No queries", "Statements show here as soon as they start.");
    fill(this.#list, total > 0 ? table(headings, queries.map(row)) : none);
  }
}

export class QueryPage {
  element = h("div.page");
  #poller;

  /** `edit` opens a text in the editor. */
  constructor(id, edit) {
    this.#poller = new Poller(
      () => get("query", { id }),
      (query) => keepingFocus(this.element, () => this.#draw(query, edit)),
    );
  }

  leave() {
    this.#poller.stop();
  }

  #draw(query, edit) {
    if (!isActive(query)) this.leave();
    if (query.failure) {
      fill(this.element, h("div.messages", {}, errorBox(query.failure)));
      return;
    }
    const { text, database, user, client, started, seconds, rowCount, error } = query;
    const facts = [
      user,
      client,
      database,
      time(started),
      duration(seconds),
      count(rowCount, "row"),
    ];
    const onclick = () => edit({ text, database });
    const header = h(
      "header.page-header",
      {},
      h("div.grow", {}, h("h1", {}, stateOf(query)), h("p.muted", {}, facts.join(" · "))),
      isActive(query) && cancelButton(query),
      h("button.button", { type: "button", onclick }, icon("editor"), "Open in editor"),
      iconButton("close", "Back to the queries", () => location.assign("#queries")),
    );
    fill(
      this.element,
      header,
      h("pre.statement", { tabindex: 0 }, text.length < 50_000 ? highlighted(text) : text),
      h("div.page-body", {}, error ? h("div.messages", {}, errorBox(error)) : planView(query.plan)),
    );
  }
}
