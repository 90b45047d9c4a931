// Bars, lines and points from the rows of a result.

import { choice, emptyState, fill, h, svg } from "./dom.js";
import { clip, compact, count, number } from "./format.js";

const MAX_SERIES = 6;
const MAX_ROWS = { bar: 200, line: 10_000, scatter: 2000 };
const MARGIN = { top: 12, right: 24, bottom: 30, left: 60 };
const DAY = 86_400_000;

const isTime = (column) => /^(date|timestamp)$/.test(column.type);
const toNumber = (text) => (text === null ? NaN : Number(text));
const toTime = (text) => Date.parse(text?.length > 10 ? `${text.replace(" ", "T")}Z` : text);

function extent(values) {
  const finite = values.filter(Number.isFinite);
  if (finite.length === 0) return [0, 1];
  return [finite.reduce((a, b) => Math.min(a, b)), finite.reduce((a, b) => Math.max(a, b))];
}

/** About `wanted` round numbers that span the range, with their labels. */
function roundTicks([low, high], wanted) {
  const span = high - low || Math.abs(high) || 1;
  const rough = Math.max(span / Math.max(2, wanted), Math.abs(high) * 1e-12);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(low / step);
  const length = Math.max(2, Math.ceil(high / step) - first + 1);
  const values = Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(14)));
  const label = new Set(values.map(compact)).size === length ? compact : String;
  return values.map((value) => [value, label(value)]);
}

function linear([low, high], from, to) {
  return (value) =>
    high === low ? (from + to) / 2 : from + ((value - low) / (high - low)) * (to - from);
}

/** Where each row lies along the x axis, and that axis's [position, label] pairs. */
function horizontalAxis(kind, column, texts, left, right) {
  const room = Math.max(2, Math.floor((right - left) / 110));
  if (kind !== "bar" && column.numeric) {
    const values = texts.map(toNumber);
    const ticks = roundTicks(extent(values), room);
    const scale = linear([ticks[0][0], ticks.at(-1)[0]], left, right);
    return { positions: values.map(scale), labels: ticks.map(([at, text]) => [scale(at), text]) };
  }
  if (kind !== "bar" && isTime(column)) {
    const values = texts.map(toTime);
    const [low, high] = extent(values);
    const scale = linear([low, high], left + 20, right - 20);
    const byDay = column.type === "date" || high - low > room * DAY;
    const unit = byDay ? DAY : 1000;
    const step = Math.max(1, Math.ceil((high - low) / room / unit)) * unit;
    const labels = [];
    for (let at = Math.ceil(low / unit) * unit; at <= high; at += step) {
      const text = new Date(at).toISOString();
      labels.push([scale(at), byDay ? text.slice(0, 10) : text.slice(5, 19).replace("T", " ")]);
    }
    return { positions: values.map(scale), labels };
  }
  const band = (right - left) / texts.length;
  const positions = texts.map((_, i) => left + band * (i + 0.5));
  const longest = Math.min(14, extent(texts.map((text) => (text ?? "NULL").length))[1]);
  const every = Math.ceil((longest * 7 + 10) / band);
  const labels = texts
    .map((text, i) => [positions[i], clip(text ?? "NULL", Math.floor((band * every) / 7))])
    .filter((_, i) => i % every === 0);
  return { positions, labels, band };
}

function marks(kind, { positions, band }, series, y) {
  return series.map((values, index) => {
    const points = values.map((value, i) => [positions[i], y(value)]);
    const finite = points.filter((point) => point.every(Number.isFinite));
    if (kind === "bar") {
      const width = Math.min(56, (band * 0.76) / series.length);
      return finite.map(([x, top]) =>
        svg("rect", {
          x: x + (index - series.length / 2) * width,
          y: Math.min(top, y(0)),
          width: width > 6 ? width - 2 : width,
          height: Math.abs(top - y(0)),
          rx: 2,
        }),
      );
    }
    const dots = () => finite.map(([cx, cy]) => svg("circle", { cx, cy, r: 3 }));
    if (kind === "scatter") return dots();
    finite.sort((a, b) => a[0] - b[0]);
    return [svg("polyline", { points: finite.join(" ") }), finite.length <= 60 && dots()];
  });
}

export class Chart {
  #columns;
  #rows;
  #numeric; // Indexes of columns.
  #kind;
  #x;
  #series;
  #legend = h("div.legend");
  #note = h("span.muted");
  #plot = h("div.plot");

  constructor(columns, rows) {
    this.#columns = columns;
    this.#rows = rows;
    this.#numeric = [...columns.keys()].filter((i) => columns[i].numeric);
    if (this.#numeric.length === 0 || rows.length === 0) {
      const reason = "A chart needs a numeric column and at least one row.";
      this.element = emptyState("chart", "Nothing to draw", reason);
      return;
    }
    const firstLabel = columns.findIndex((column) => !column.numeric);
    this.#x = Math.max(0, firstLabel);
    this.#kind = isTime(columns[this.#x]) || rows.length > MAX_ROWS.bar ? "line" : "bar";
    this.#series = new Set([this.#numeric.find((i) => i !== this.#x) ?? this.#x]);

    const kinds = Object.entries({ bar: "Bars", line: "Lines", scatter: "Points" });
    const names = columns.map(({ name }, i) => [i, name]);
    const controls = h(
      "div.toolbar",
      {},
      choice("Chart", kinds, this.#kind, (kind) => {
        this.#kind = kind;
        this.#draw();
      }),
      choice("X axis", names, this.#x, (index) => {
        this.#x = Number(index);
        this.#draw();
      }),
      fill(
        this.#legend,
        this.#numeric.map((column) => this.#toggle(column)),
      ),
      this.#note,
    );
    this.element = h("div.chart", {}, controls, this.#plot);
    new ResizeObserver(() => this.#draw()).observe(this.#plot);
  }

  #colour(column) {
    return `series-${this.#numeric.indexOf(column) % MAX_SERIES}`;
  }

  #toggle(column) {
    const onclick = () => {
      if (!this.#series.delete(column)) this.#series.add(column);
      button.setAttribute("aria-pressed", this.#series.has(column));
      this.#draw();
    };
    const attributes = { type: "button", "aria-pressed": `${this.#series.has(column)}`, onclick };
    const swatch = h("i", { class: this.#colour(column) });
    const button = h("button", attributes, swatch, this.#columns[column].name);
    return button;
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.#plot;
    if (width === 0) return;
    const rows = this.#rows.slice(0, MAX_ROWS[this.#kind]);
    fill(this.#note, rows.length < this.#rows.length && `First ${number(rows.length)} rows`);
    const chosen = this.#numeric.filter((column) => this.#series.has(column));
    const series = chosen.map((column) => rows.map((row) => toNumber(row[column])));
    const [bottom, right] = [height - MARGIN.bottom, width - MARGIN.right];
    const range = extent([...series.flat(), this.#kind === "bar" ? 0 : NaN]);
    const ticks = roundTicks(range, height / 56);
    const y = linear([ticks[0][0], ticks.at(-1)[0]], bottom, MARGIN.top);
    const texts = rows.map((row) => row[this.#x]);
    const axis = horizontalAxis(this.#kind, this.#columns[this.#x], texts, MARGIN.left, right);

    const guide = svg("line", { class: "guide", y1: MARGIN.top, y2: bottom });
    const tip = h("div.tip");
    const picture = svg(
      "svg",
      { width, height, role: "img", "aria-label": `Chart of ${count(rows.length, "row")}` },
      ticks.map(([value, text]) => [
        svg("line", { x1: MARGIN.left, x2: right, y1: y(value), y2: y(value) }),
        svg("text", { x: MARGIN.left - 8, y: y(value) + 4, "text-anchor": "end" }, text),
      ]),
      axis.labels.map(([x, text]) =>
        svg("text", { x, y: bottom + 18, "text-anchor": "middle" }, text),
      ),
      guide,
      marks(this.#kind, axis, series, y).map((shapes, i) =>
        svg("g", { class: this.#colour(chosen[i]) }, shapes),
      ),
    );
    picture.onpointermove = ({ offsetX, offsetY }) => {
      const distances = axis.positions.map((x, i) =>
        Math.hypot(x - offsetX, this.#kind === "scatter" ? y(series[0]?.[i]) - offsetY : 0),
      );
      const nearest = distances.indexOf(extent(distances)[0]);
      if (nearest < 0) return;
      for (const end of ["x1", "x2"]) guide.setAttribute(end, axis.positions[nearest]);
      this.#describe(tip, rows[nearest], chosen);
      const left = offsetX > width / 2 ? offsetX - tip.offsetWidth - 14 : offsetX + 14;
      tip.style.translate = `${left}px ${Math.min(offsetY, height - tip.offsetHeight - 4)}px`;
    };
    fill(this.#plot, picture, tip);
  }

  #describe(tip, row, chosen) {
    const line = (column) => [
      h("i", { class: this.#colour(column) }),
      this.#columns[column].name,
      h("b", {}, row[column] ?? "NULL"),
    ];
    const lines = chosen.map((column) => h("div", {}, line(column)));
    fill(tip, h("strong", {}, clip(row[this.#x] ?? "NULL", 80)), lines);
  }
}
