// The operators of a finished statement as a graph. Rows flow from the scans at the left.

import { emptyState, h, iconButton, svg } from "./dom.js";
import { clip, compact, count, duration, number } from "./format.js";

const BOX = { width: 144, height: 66 };
const GAP = { x: 32, y: 18 };
const MARGIN = 20;

/** `operators` are in preorder, each with its `depth`. Gives each its `parent` and its `lane`. */
function layOut(operators) {
  const path = [];
  let lanes = 0;
  const nodes = operators.map((operator, i) => {
    const node = { ...operator, parent: path[operator.depth - 1], inputs: [] };
    path[node.depth] = node;
    node.parent?.inputs.push(node);
    if (!(operators[i + 1]?.depth > node.depth)) node.lane = lanes++;
    return node;
  });
  for (const node of nodes.toReversed()) {
    node.lane ??= (node.inputs[0].lane + node.inputs.at(-1).lane) / 2;
  }
  const deepest = nodes.reduce((most, node) => Math.max(most, node.depth), 0);
  for (const node of nodes) {
    node.x = MARGIN + (deepest - node.depth) * (BOX.width + GAP.x);
    node.y = MARGIN + node.lane * (BOX.height + GAP.y);
  }
  const width = nodes[0].x + BOX.width + MARGIN;
  return { nodes, width, height: 2 * MARGIN + lanes * (BOX.height + GAP.y) - GAP.y };
}

/** Leaves out the steps that dropped no rows and took little time: most of a plan's boxes. */
function withoutMinorSteps(operators, total) {
  const depths = [0];
  return operators.flatMap((operator, i) => {
    const depth = depths[operator.depth];
    const isMinor =
      /^(Project|Filter)$/.test(operator.name) &&
      operator.rows === operators[i + 1]?.rows &&
      operator.seconds <= total * 0.1;
    depths[operator.depth + 1] = isMinor ? depth : depth + 1;
    return isMinor ? [] : [{ ...operator, depth }];
  });
}

function edge({ x, y, parent, rows }) {
  const [x1, y1, y2] = [x + BOX.width, y + BOX.height / 2, parent.y + BOX.height / 2];
  const middle = x1 + GAP.x / 2;
  return svg("path", {
    class: "edge",
    d: `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${parent.x} ${y2}`,
    "stroke-width": 1 + Math.log10(1 + rows) * 0.7,
  });
}

function box(node, total) {
  const share = total > 0 ? node.seconds / total : 0;
  const summary = [
    `${node.name} ${node.detail}`.trim(),
    `${count(node.rows, "row")} (expected ${number(node.expectedRows)})`,
    `${duration(node.seconds)}, ${Math.round(share * 100)}% of the plan`,
  ].join("\n");
  const rows = node.rows < 100_000 ? count(node.rows, "row") : `${compact(node.rows)} rows`;
  const right = BOX.width - 10;
  return svg(
    "g",
    {
      class: share >= 0.3 ? "operator hot" : "operator",
      transform: `translate(${node.x} ${node.y})`,
    },
    svg("title", {}, summary),
    svg("rect", { class: "box", ...BOX, rx: 7 }),
    svg("text", { class: "name", x: 10, y: 19 }, clip(node.name, 19)),
    svg("text", { class: "detail", x: 10, y: 34 }, clip(node.detail, 22)),
    svg("text", { x: 10, y: 51 }, rows),
    svg("text", { x: right, y: 51, "text-anchor": "end" }, duration(node.seconds)),
    svg("rect", { class: "track", x: 10, y: 56, width: right - 10, height: 3, rx: 1.5 }),
    svg("rect", { class: "share", x: 10, y: 56, width: (right - 10) * share, height: 3, rx: 1.5 }),
  );
}

function panByDragging(view) {
  view.onpointerdown = (event) => {
    if (event.pointerType === "mouse" && event.target !== view) {
      view.setPointerCapture(event.pointerId);
    }
  };
  view.onpointermove = (event) => {
    if (view.hasPointerCapture(event.pointerId)) view.scrollBy(-event.movementX, -event.movementY);
  };
}

export function planView(operators) {
  if (!operators?.length) {
    const reason = "Operators are timed for queries and inserts that run to their end.";
    return emptyState("plan", "No plan to show", reason);
  }
  const total = operators.reduce((sum, operator) => sum + operator.seconds, 0);
  const view = h("div.plan-view", { tabindex: 0, role: "group", "aria-label": "Plan" });
  let layout;
  let zoom;
  const setZoom = (wanted) => {
    zoom = Math.max(0.2, Math.min(2, wanted));
    view.firstChild.setAttribute("width", Math.floor(layout.width * zoom));
    view.firstChild.setAttribute("height", Math.floor(layout.height * zoom));
  };
  const fitting = () =>
    Math.min(1, view.offsetWidth / layout.width, view.offsetHeight / layout.height);
  const fitLegibly = () => setZoom(Math.max(0.7, fitting()));
  const draw = (everything) => {
    layout = layOut(everything ? operators : withoutMinorSteps(operators, total));
    const { nodes, width, height } = layout;
    const shapes = [nodes.slice(1).map(edge), nodes.map((node) => box(node, total))];
    view.replaceChildren(svg("svg", { viewBox: `0 0 ${width} ${height}` }, shapes));
    fitLegibly();
  };
  draw(false);
  new ResizeObserver(fitLegibly).observe(view, { box: "border-box" });
  panByDragging(view);

  const everything = h("input", { type: "checkbox", onchange: () => draw(everything.checked) });
  const controls = h(
    "div.toolbar",
    {},
    h("span.muted.grow", {}, `${duration(total)} in operators, summed over threads`),
    h("label.choice", {}, everything, "Minor steps"),
    iconButton("minus", "Zoom out", () => setZoom(zoom / 1.25)),
    iconButton("plus", "Zoom in", () => setZoom(zoom * 1.25)),
    h("button.button", { type: "button", onclick: () => setZoom(fitting()) }, "Fit"),
  );
  return h("div.plan", {}, controls, view);
}
