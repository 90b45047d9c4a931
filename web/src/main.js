import "../styles/base.css";
import "../styles/editor.css";
import "../styles/pages.css";
import "../styles/result.css";
import { get, whenSignedOut } from "./api.js";
import * as catalog from "./catalog.js";
import { errorBox, fill, h } from "./dom.js";
import { loadWords } from "./hiveql.js";
import { Shell } from "./shell.js";
import { signIn } from "./sign_in.js";

async function signInAgain(user) {
  if ((await signIn("Your sign-in has ended.")).user === user) return catalog.refresh();
  location.reload();
  return new Promise(() => {}); // What one user asked for must not be sent as another.
}

async function start() {
  const me = (await get("me")) ?? (await signIn());
  whenSignedOut(() => signInAgain(me.user));
  await loadWords();
  const shell = new Shell(me);
  fill(document.body, shell.element);
  shell.route();
}

document.documentElement.dataset.theme = localStorage.getItem("skep.theme") ?? "";
start().catch((error) => fill(document.body, h("div.messages", {}, errorBox(error.message))));
