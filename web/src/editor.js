import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  closeCompletion,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, Prec } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLineGutter,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { completionSource } from "./completion.js";
import { highlighting, language } from "./hiveql.js";

/** So that Enter after a whole word starts a new line. */
function closeIfTypedOut(editor) {
  const { state } = editor;
  const word = state.wordAt(state.selection.main.head);
  const typed = word && state.sliceDoc(word.from, word.to).toLowerCase();
  if (typed === selectedCompletion(state)?.label.toLowerCase()) closeCompletion(editor);
  return false;
}

/** `commands` maps keys, such as "Mod-Enter", to functions. */
export function createEditor({ text, commands, database, onupdate }) {
  const keys = Object.entries(commands).map(([key, command]) => ({
    key,
    run() {
      command();
      return true;
    },
  }));
  return new EditorView({
    doc: text,
    extensions: [
      EditorView.cspNonce.of(document.querySelector("meta[name=style-nonce]").content),
      EditorView.contentAttributes.of({ "aria-label": "HiveQL editor" }),
      EditorView.updateListener.of(onupdate),
      EditorState.allowMultipleSelections.of(true),
      Prec.highest(keymap.of([{ key: "Enter", run: closeIfTypedOut }])),
      keymap.of([
        ...keys,
        { key: "Tab", run: acceptCompletion },
        indentWithTab,
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...searchKeymap,
        ...historyKeymap,
      ]),
      language,
      highlighting,
      autocompletion({ override: [completionSource(database)] }),
      bracketMatching(),
      closeBrackets(),
      drawSelection(),
      highlightActiveLineGutter(),
      highlightSelectionMatches(),
      history(),
      lineNumbers(),
      placeholder("Write HiveQL here. End each statement with a semicolon."),
    ],
  });
}

/** Underlines the word at `position`. */
export function markError(editor, position, message) {
  const { state } = editor;
  const word = state.sliceDoc(position, position + 200).match(/^(`[^`]*`|[\w.]+|\S)/)?.[0];
  const from = word ? position : Math.max(0, position - 1);
  const to = position + (word?.length ?? 0);
  editor.dispatch(setDiagnostics(state, [{ from, to, severity: "error", message }]), {
    effects: EditorView.scrollIntoView(from),
  });
}

export function clearErrors(editor) {
  editor.dispatch(setDiagnostics(editor.state, []));
}
