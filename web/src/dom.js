// Builds elements. Strings only ever become text nodes or attribute values, never markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces the children. Arrays are flattened; null and false are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((c) => c != null && c !== false));
  return element;
}

/** `h("a.button.primary", {href}, "Text")` */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = build(document.createElement(tag), attributes, children);
  if (classes.length > 0) element.classList.add(...classes);
  return element;
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const CIRCLE = "M8 1.8a6.2 6.2 0 1 0 0 12.4a6.2 6.2 0 0 0 0-12.4z";
const ICONS = {
  cancelled: `${CIRCLE}M3.8 3.8l8.4 8.4`,
  chart: "M2 2v12h12M5.5 11V8M8.5 11V4.5M11.5 11V6.5",
  chevron: "M6 4l4 4-4 4",
  close: "M4 4l8 8M12 4l-8 8",
  database: "M3 4c0-2.7 10-2.7 10 0s-10 2.7-10 0v8c0 2.7 10 2.7 10 0V4M3 8c0 2.7 10 2.7 10 0",
  download: "M8 2v8M5 7l3 3 3-3M2.5 11v2.5h11V11",
  editor: "M5.5 4.5L2 8l3.5 3.5M10.5 4.5L14 8l-3.5 3.5",
  failed: `${CIRCLE}M8 4.8v3.7M8 11v.1`,
  finished: `${CIRCLE}M5.3 8.2l1.9 1.9 3.5-3.9`,
  leave: "M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  minus: "M3 8h10",
  plan: "M6 2h4v3.5H6zM2 10.5h4V14H2zM10 10.5h4V14h-4zM8 5.5V8M4 10.5V8h8v2.5",
  plus: "M8 3v10M3 8h10",
  queued: `${CIRCLE}M8 4.5V8l2.3 1.5`,
  refresh: "M13.3 9a5.4 5.4 0 1 1-1.2-4.5L13.5 6M13.5 2.5V6H10",
  run: "M4.5 2.8v10.4L13 8z",
  running: "M8 1.8A6.2 6.2 0 1 0 14.2 8",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9zM10.5 10.5l3 3",
  stop: "M4 4h8v8H4z",
  table: "M2 3h12v10H2zM2 6.5h12M6.2 6.5V13",
  theme: `${CIRCLE}M8 1.8v12.4M8 5l4.3-1.3M8 8.5l6-1.8M8 12l5.8-1.8`,
  view: "M1.5 8C4.5 2.5 11.5 2.5 14.5 8C11.5 13.5 4.5 13.5 1.5 8zM8 6.3a1.7 1.7 0 1 0 0 3.4a1.7 1.7 0 0 0 0-3.4z",
};

export function icon(name) {
  const attributes = { class: `icon icon-${name}`, viewBox: "0 0 16 16", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}

export function iconButton(name, label, onclick) {
  const attributes = { type: "button", title: label, "aria-label": label, onclick };
  return h("button.icon-button", attributes, icon(name));
}

export function emptyState(iconName, title, ...details) {
  return h("div.empty", {}, icon(iconName), h("strong", {}, title), h("p", {}, details));
}

export function errorBox(message, ...more) {
  return h("div.error", { role: "alert" }, icon("failed"), h("div", {}, h("p", {}, message), more));
}

export function searchBox(label, oninput) {
  const input = h("input", { type: "search", placeholder: label, "aria-label": label });
  input.addEventListener("input", () => oninput(input.value.trim()));
  return h("label.search", {}, icon("search"), input);
}

/** `options` are [value, text] pairs. */
export function choice(label, options, value, onchange) {
  const items = options.map(([key, text]) => h("option", { value: key }, text));
  const select = h("select", { "aria-label": label }, items);
  select.value = value;
  select.addEventListener("change", () => onchange(select.value));
  return h("label.choice", {}, label, select);
}

export function table(headings, rows) {
  const cells = headings.map((heading) => h("th", { scope: "col" }, heading));
  return h("table.list", {}, h("thead", {}, h("tr", {}, cells)), h("tbody", {}, rows));
}

/** Tabs that the arrow keys move through. `tabs` are [key, content] pairs. */
export function tabList(label, tabs, selected, onselect) {
  const buttons = tabs.map(([key, content]) =>
    h("button.tab", { type: "button", role: "tab", onclick: () => select(key) }, content),
  );
  const mark = (key) => {
    for (const [i, button] of buttons.entries()) {
      button.setAttribute("aria-selected", tabs[i][0] === key);
      button.tabIndex = tabs[i][0] === key ? 0 : -1;
    }
  };
  const select = (key) => {
    mark(key);
    onselect(key);
  };
  const onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = (buttons.indexOf(event.target) + step + tabs.length) % tabs.length;
    buttons[next].focus();
    select(tabs[next][0]);
  };
  mark(selected);
  return h("div.tabs", { role: "tablist", "aria-label": label, onkeydown }, buttons);
}

/** Calls `render`, and gives the focus back to the element with the same `data-key`. */
export function keepingFocus(container, render) {
  const key = container.contains(document.activeElement) && document.activeElement.dataset.key;
  render();
  if (key) container.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus();
}

/** A bar that sets the CSS length `property` of `owner`: the size of the element before the bar. */
export function splitter(label, owner, property, sideBySide) {
  const bar = h("div.splitter", {
    role: "separator",
    tabindex: 0,
    "aria-label": label,
    "aria-orientation": sideBySide ? "vertical" : "horizontal",
  });
  const box = () => bar.previousElementSibling.getBoundingClientRect();
  const resize = (size) => owner.style.setProperty(property, `${Math.round(size)}px`);
  bar.onpointerdown = (event) => {
    event.preventDefault();
    bar.setPointerCapture(event.pointerId);
  };
  bar.onpointermove = (event) => {
    if (!bar.hasPointerCapture(event.pointerId)) return;
    resize(sideBySide ? event.clientX - box().left : event.clientY - box().top);
  };
  bar.onkeydown = (event) => {
    const step = { ArrowLeft: -24, ArrowUp: -24, ArrowRight: 24, ArrowDown: 24 }[event.key];
    if (step) resize((sideBySide ? box().width : box().height) + step);
  };
  return bar;
}

export function toast(message) {
  const element = h("div.toast", { role: "alert" }, message);
  document.querySelector(".toast")?.remove();
  document.body.append(element);
  setTimeout(() => element.remove(), 6000);
}
