// One tab of the editor: a script, the session that it runs in, and the results of its last run.

import { post } from "./api.js";
import * as catalog from "./catalog.js";
import { emptyState, errorBox, fill, h, icon, splitter, tabList, toast } from "./dom.js";
import { clearErrors, createEditor, markError } from "./editor.js";
import { clip, MOD } from "./format.js";
import { quoteName } from "./hiveql.js";
import { ResultView, stateBadge } from "./result_view.js";
import { ScriptRun, scriptOffset } from "./script_run.js";

const GONE = 410;
const LEAVES_NO_STATE = /^(select|with|from|insert|show|desc|describe|explain|use)\b/i;
const CHANGES_CATALOG =
  /^(create|drop|alter|import|msck|grant|revoke|insert|load|truncate|from)\b/i;

function shortcuts() {
  const line = (keys, action) => h("span.shortcut", {}, h("kbd", {}, keys), action);
  return [
    line(`${MOD} Enter`, "Run the selection, or everything"),
    line(`${MOD} Shift Enter`, "Run the statement at the cursor"),
    line("Ctrl Space", "Complete a name"),
  ];
}

export class Sheet {
  #session; // {id, hasState}
  #onchange;
  #editor;
  #current = null; // The ScriptRun under way.
  #edits; // Since the run began, to find where its errors now are.
  #chosen = null; // An earlier result of the run that the user has turned to.
  #view = new ResultView();
  #runButton = h("button.button.primary.run", { type: "button" });
  #databases = h("select", { "aria-label": "Database" });
  #steps = h("div.steps");
  #output = h("div.output", {}, emptyState("run", "Results appear here", shortcuts()));

  /** `onchange` is called when what `saved` or `running` gives has changed. */
  constructor({ name, text = "", database = "default", session = null }, onchange) {
    this.name = name;
    this.database = database;
    this.#session = session;
    this.#onchange = onchange;
    this.#editor = createEditor({
      text,
      commands: { "Mod-Enter": () => this.run(), "Mod-Shift-Enter": () => this.run(true) },
      database: () => this.database,
      onupdate: (update) => this.#onUpdate(update),
    });
    this.#runButton.onclick = () => (this.running ? this.cancel() : this.run());
    this.#databases.onchange = () => this.#use(this.#databases.value);
    const toolbar = h(
      "div.toolbar",
      {},
      this.#runButton,
      h("label.choice", {}, icon("database"), this.#databases),
    );
    this.element = h("div.sheet");
    fill(
      this.element,
      toolbar,
      h("div.editor", {}, this.#editor.dom),
      splitter("Height of the editor", this.element, "--editor-height", false),
      this.#output,
    );
    this.#drawControls();
    this.listDatabases();
  }

  get running() {
    return this.#current !== null;
  }

  get saved() {
    const text = this.#editor.state.doc.toString();
    return { name: this.name, text, database: this.database, session: this.#session };
  }

  focus() {
    this.#editor.focus();
  }

  insert(text) {
    this.#editor.dispatch(this.#editor.state.replaceSelection(text), { scrollIntoView: true });
    this.focus();
  }

  async listDatabases() {
    const names = new Set(await catalog.databases().catch(() => [])).add(this.database);
    fill(
      this.#databases,
      [...names].map((name) => h("option", { selected: name === this.database }, name)),
    );
  }

  cancel() {
    this.#current?.cancel().catch((error) => toast(error.message));
  }

  close() {
    this.cancel();
    if (this.#session) post("sessions/close", { session: this.#session.id }).catch(() => {});
    this.#editor.destroy();
  }

  /** Runs the selection or the whole text or, with `atCursor`, one statement. */
  async run(atCursor = false) {
    if (this.running) return;
    const { state } = this.#editor;
    const { main } = state.selection;
    const range = main.empty || atCursor ? { from: 0, to: state.doc.length } : main;
    const script = state.sliceDoc(range.from, range.to);
    this.#edits = state.changes([]).desc;
    clearErrors(this.#editor);
    const last = await this.#execute(async () => {
      const statements = await post("split", { script });
      if (!atCursor || statements.length === 0) return statements;
      return [statements.findLast(({ from }) => from <= main.head) ?? statements[0]];
    });
    if (last?.error?.position === undefined) return;
    const offset = range.from + scriptOffset(script, last.statement, last.error.position);
    const position = this.#edits.mapPos(Math.min(offset, state.doc.length));
    const line = this.#editor.state.doc.lineAt(position);
    const onclick = () => {
      this.#editor.dispatch({ selection: { anchor: position }, scrollIntoView: true });
      this.focus();
    };
    const text = `Line ${line.number}, column ${position - line.from + 1}`;
    last.place = h("button.link", { type: "button", onclick }, text);
    this.#view.show({ ...last });
    markError(this.#editor, position, last.error.message);
  }

  async #use(database) {
    if (this.#session) await this.#execute(() => [{ text: `USE ${quoteName(database)}` }]);
    else this.database = database;
    dispatchEvent(new CustomEvent("databasechosen", { detail: this.database }));
    this.listDatabases();
    this.#onchange();
  }

  /** A session that has ended is replaced unasked only if nothing was lost with it. */
  async #start(text) {
    const isNew = !this.#session;
    const session = this.#session ?? (await post("sessions", { database: this.database }));
    this.#session = session;
    try {
      const { id } = await post("run", { session: session.id, text });
      session.hasState ||= !LEAVES_NO_STATE.test(text);
      return id;
    } catch (error) {
      if (error.status !== GONE) throw error;
      this.#session = null;
      if (isNew || session.hasState) throw error;
      return this.#start(text);
    }
  }

  /** Runs the statements that `prepare` gives, and returns the last result. */
  async #execute(prepare) {
    const run = new ScriptRun([]);
    this.#setCurrent(run);
    try {
      run.statements = await prepare();
      if (run.statements.length === 0) toast("There is no statement to run.");
      await run.run(
        (text) => this.#start(text),
        (result) => {
          this.database = result.database ?? this.database;
          this.#showLatest(run, result);
        },
      );
    } catch (error) {
      fill(this.#output, h("div.messages", {}, errorBox(error.message)));
    }
    const last = run.results.at(-1);
    if (run.results.some(({ statement }) => CHANGES_CATALOG.test(statement.text))) {
      catalog.refresh();
    }
    this.listDatabases();
    this.#setCurrent(null);
    return last;
  }

  #setCurrent(run) {
    this.#current = run;
    this.#drawControls();
    this.#onchange();
  }

  /** Follows the run, unless the user is looking at an earlier result and nothing has failed. */
  #showLatest({ statements, results }, result) {
    if (result.state === "failed" || !results.includes(this.#chosen)) this.#chosen = null;
    const shown = this.#chosen ?? result;
    this.#view.show(shown);
    if (result.drawnState === result.state) return;
    result.drawnState = result.state;

    const step = ({ statement, state }, i) => {
      const text = clip(statement.text.slice(0, 200).replace(/\s+/g, " "), 28);
      return [i, stateBadge(state, [h("span.muted", {}, i + 1), text])];
    };
    const onselect = (i) => {
      this.#chosen = i < results.length - 1 ? results[i] : null;
      this.#view.show(results[i]);
    };
    const unrun = statements.length - results.length;
    fill(
      this.#steps,
      statements.length > 1 &&
        tabList("Statements", results.map(step), results.indexOf(shown), onselect),
      unrun > 0 && h("span.muted", {}, `${unrun} not run`),
    );
    if (!this.#steps.parentNode) fill(this.#output, this.#steps, this.#view.element);
    if (!this.#chosen) this.#steps.scrollLeft = this.#steps.scrollWidth;
  }

  #drawControls() {
    const label = this.#editor.state.selection.main.empty ? "Run" : "Run selection";
    fill(this.#runButton, this.running ? [icon("stop"), "Cancel"] : [icon("run"), label]);
    this.#runButton.title = this.running ? "" : `${MOD}+Enter`;
    this.#runButton.classList.toggle("primary", !this.running);
    this.#databases.disabled = this.running;
  }

  #onUpdate(update) {
    if (update.selectionSet) this.#drawControls();
    if (!update.docChanged) return;
    if (this.running) this.#edits = this.#edits?.composeDesc(update.changes.desc);
    else this.#edits = null;
    this.#onchange();
  }
}
