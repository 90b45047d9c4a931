import "../styles/base.css";
import "../styles/editor.css";
import "../styles/pages.css";
import "../styles/result.css";
import { get } from "./api.js";
import * as catalog from "./catalog.js";
import { errorBox, fill, h } from "./dom.js";
import { loadWords } from "./hiveql.js";
import { Shell } from "./shell.js";
import { signIn } from "./sign_in.js";

async function start() {
  const me = (await get("me")) ?? (await signIn());
  await loadWords();
  const shell = new Shell(me);
  fill(document.body, shell.element);
  shell.route();

  const signInAgain = async () => {
    const { user } = await signIn("Your sign-in has ended.");
    if (user === me.user) catalog.refresh();
    else location.reload();
    addEventListener("signedout", signInAgain, { once: true });
  };
  addEventListener("signedout", signInAgain, { once: true });
}

document.documentElement.dataset.theme = localStorage.getItem("skep.theme") ?? "";
start().catch((error) => fill(document.body, h("div.messages", {}, errorBox(error.message))));
