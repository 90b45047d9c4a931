import { follow, post } from "./api.js";

/** Where a character of a statement is in the script, which may spell its `;` as `\;`. */
export function scriptOffset(script, statement, position) {
  let at = statement.from;
  for (let i = 0; i < position; i++) {
    at += statement.text[i] === ";" && script.startsWith("\\;", at) ? 2 : 1;
  }
  return at;
}

/** Runs statements one after another, until one fails or is cancelled. */
export class ScriptRun {
  results = [];
  #cancelled = false;

  constructor(statements) {
    this.statements = statements;
  }

  /** `start` gives the id of a text's result. Never throws: an error becomes a result. */
  async run(start, onchange) {
    for (const statement of this.statements) {
      const result = { statement, state: "running" };
      this.results.push(result);
      onchange(result);
      try {
        result.id = await start(statement.text);
        if (this.#cancelled) await this.cancel();
        await follow(result, () => onchange(result));
      } catch (error) {
        Object.assign(result, { state: "failed", error });
        onchange(result);
      }
      if (result.state !== "finished" || this.#cancelled) break;
    }
  }

  async cancel() {
    this.#cancelled = true;
    const id = this.results.at(-1)?.id;
    if (id) await post("result/cancel", { id });
  }
}
