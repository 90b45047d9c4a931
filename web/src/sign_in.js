import { post } from "./api.js";
import { errorBox, fill, h } from "./dom.js";

/** Shows the form over the page until someone has signed in, and returns who. */
export function signIn(note) {
  const field = (label, attributes) =>
    h("label", {}, label, h("input", { required: true, ...attributes }));
  const problem = h("div");
  const submit = h("button.button.primary", { type: "submit" }, "Sign in");
  const form = h(
    "form",
    {},
    h("img", { src: "icon.svg", alt: "", width: 44, height: 44 }),
    h("h1", {}, "Sign in to Skep"),
    note && h("p.muted", {}, note),
    field("User", { name: "user", autocomplete: "username", autocapitalize: "none" }),
    field("Password", { name: "password", type: "password", autocomplete: "current-password" }),
    problem,
    submit,
  );
  const dialog = h("dialog.sign-in", { closedby: "none", "aria-label": "Sign in" }, form);
  dialog.oncancel = (event) => event.preventDefault();
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    form.onsubmit = async (event) => {
      event.preventDefault();
      submit.disabled = true;
      try {
        const me = await post("sign-in", Object.fromEntries(new FormData(form)));
        dialog.remove();
        resolve(me);
      } catch (error) {
        fill(problem, errorBox(error.message));
        form.elements.password.select();
      }
      submit.disabled = false;
    };
  });
}
