// A grid that draws only the cells in view. Values are the server's text, and stay text.

import { fill, h, iconButton } from "./dom.js";
import { clip } from "./format.js";

const ROW_HEIGHT = 28;
const HEADER_HEIGHT = 44;
const CHARACTER_WIDTH = 7.6;
const PADDING = 26;

function initialWidth(column, index, rows) {
  const lengths = rows.slice(0, 200).map((row) => (row[index] ?? "NULL").length);
  const longest = Math.max(column.name.length + 2, Math.min(column.type.length, 14), ...lengths);
  return Math.min(420, Math.max(80, Math.ceil(longest * CHARACTER_WIDTH) + PADDING));
}

/** What a cell sorts by. Exact numbers of a column share a scale, so they compare as integers. */
function sortKey(column, text) {
  if (text === null || !column.numeric) return text;
  if (!/^(float|double)$/.test(column.type)) return BigInt(text.replace(".", ""));
  return text === "NaN" ? Infinity : Number(text);
}

function sorted(rows, column, index, direction) {
  const keyed = rows.map((row) => ({ row, key: sortKey(column, row[index]) }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * ((a > b) - (a < b));
  });
  return keyed.map(({ row }) => row);
}

function showValue(column, text) {
  const close = iconButton("close", "Close", () => dialog.close());
  const dialog = h(
    "dialog.value",
    { "aria-label": column.name, onclose: () => dialog.remove() },
    h("header", {}, h("strong", {}, column.name), h("span.muted", {}, column.type), close),
    h("pre", {}, text ?? "NULL"),
  );
  document.body.append(dialog);
  dialog.showModal();
}

export class Grid {
  #columns;
  #unsorted;
  #rows;
  #widths;
  #gutter;
  #order = { column: -1, direction: 0 };
  #cursor = { row: 0, column: 0 }; // Row -1 is the header.
  #drawn = "";

  constructor(columns, rows) {
    this.#columns = columns;
    this.#rows = this.#unsorted = rows;
    this.#widths = columns.map((column, i) => initialWidth(column, i, rows));
    this.#gutter = Math.ceil(String(rows.length).length * CHARACTER_WIDTH) + PADDING;
    this.element = h("div.grid", {
      role: "grid",
      tabindex: 0,
      "aria-label": "Rows",
      "aria-rowcount": rows.length + 1,
      "aria-colcount": columns.length,
      "aria-activedescendant": "grid-cursor",
      onscroll: () => this.#draw(),
      onkeydown: (event) => this.#onKey(event),
    });
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /** The left edge of each column, then the right edge of the last. */
  #edges() {
    const edges = [this.#gutter];
    for (const width of this.#widths) edges.push(edges.at(-1) + width);
    return edges;
  }

  #draw() {
    const { scrollTop, scrollLeft, clientHeight, clientWidth } = this.element;
    const edges = this.#edges();
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT / 8) * 8 - 8);
    const end = Math.min(this.#rows.length, first + Math.ceil(clientHeight / ROW_HEIGHT) + 24);
    const shown = [...this.#columns.keys()].filter(
      (i) => edges[i + 1] > scrollLeft - 400 && edges[i] < scrollLeft + clientWidth + 400,
    );
    const state = JSON.stringify([first, end, shown, edges.at(-1), this.#order]);
    if (state !== this.#drawn) {
      this.#drawn = state;
      const line = (row, cell) =>
        h(
          "div.grid-row",
          { role: "row", "aria-rowindex": row + 2, style: { width: `${edges.at(-1)}px` } },
          h("div.grid-number", { style: { width: `${this.#gutter}px` } }, row >= 0 && row + 1),
          shown.map((column) => this.#place(cell(column), row, column, edges)),
        );
      const lines = [];
      for (let row = first; row < end; row++) lines.push(line(row, (i) => this.#cell(row, i)));
      const style = {
        height: `${this.#rows.length * ROW_HEIGHT}px`,
        paddingTop: `${first * ROW_HEIGHT}px`,
      };
      const header = line(-1, (column) => this.#heading(column));
      header.classList.add("grid-header");
      fill(this.element, header, h("div.grid-body", { role: "rowgroup", style }, lines));
    }
    const { row, column } = this.#cursor;
    this.element.querySelector("#grid-cursor")?.removeAttribute("id");
    this.element
      .querySelector(`[aria-rowindex="${row + 2}"] [aria-colindex="${column + 1}"]`)
      ?.setAttribute("id", "grid-cursor");
  }

  #place(cell, row, column, edges) {
    cell.setAttribute("aria-colindex", column + 1);
    cell.classList.toggle("numeric", this.#columns[column].numeric);
    Object.assign(cell.style, { left: `${edges[column]}px`, width: `${this.#widths[column]}px` });
    cell.onmousedown = () => {
      this.#cursor = { row, column };
      this.#draw();
    };
    return cell;
  }

  #cell(row, column) {
    const text = this.#rows[row][column];
    const attributes = { role: "gridcell", ondblclick: () => this.#open() };
    if (text === null) return h("div.grid-cell.null", attributes, "NULL");
    return h("div.grid-cell", attributes, clip(text, 300).replace(/\r?\n/g, "↵"));
  }

  #heading(index) {
    const { name, type } = this.#columns[index];
    const direction = this.#order.column === index ? this.#order.direction : 0;
    const attributes = {
      role: "columnheader",
      title: `${name}: ${type}`,
      "aria-sort": ["descending", "none", "ascending"][direction + 1],
      onclick: () => this.#open(),
    };
    const grip = h("span.grid-grip", {
      onclick: (event) => event.stopPropagation(),
      onpointerdown: (event) => this.#resize(index, event),
    });
    const title = h("strong", {}, name, [" ↓", "", " ↑"][direction + 1]);
    return h("div.grid-cell", attributes, title, h("small", {}, type), grip);
  }

  #resize(column, down) {
    const start = this.#widths[column] - down.clientX;
    this.element.setPointerCapture(down.pointerId);
    this.element.onpointermove = (move) => {
      if (!this.element.hasPointerCapture(move.pointerId)) return;
      this.#widths[column] = Math.max(48, start + move.clientX);
      this.#draw();
    };
  }

  /** Sorts by the heading at the cursor, or shows the whole value there. */
  #open() {
    const { row, column } = this.#cursor;
    if (row >= 0) {
      showValue(this.#columns[column], this.#rows[row][column]);
      return;
    }
    const previous = this.#order.column === column ? this.#order.direction : 0;
    const direction = [0, 1, -1][previous + 1];
    this.#order = { column, direction };
    this.#rows = direction
      ? sorted(this.#unsorted, this.#columns[column], column, direction)
      : this.#unsorted;
    this.#draw();
  }

  #onKey(event) {
    const { row, column } = this.#cursor;
    const far = event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && !far) {
      event.preventDefault();
      this.#open();
    } else if (event.key === "c" && far && row >= 0) {
      navigator.clipboard.writeText(this.#rows[row][column] ?? "");
    }
    const page = Math.floor((this.element.clientHeight - HEADER_HEIGHT) / ROW_HEIGHT);
    const target = {
      ArrowUp: [row - 1, column],
      ArrowDown: [row + 1, column],
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      PageUp: [Math.max(0, row - page), column],
      PageDown: [row + page, column],
      Home: [far ? 0 : row, 0],
      End: [far ? Infinity : row, Infinity],
    }[event.key];
    if (!target) return;
    event.preventDefault();
    this.#moveTo(...target);
  }

  #moveTo(wantedRow, wantedColumn) {
    const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
    const row = clamp(wantedRow, -1, this.#rows.length - 1);
    const column = clamp(wantedColumn, 0, this.#columns.length - 1);
    this.#cursor = { row, column };
    const view = this.element;
    const edges = this.#edges();
    const lowest = (row + 1) * ROW_HEIGHT + HEADER_HEIGHT - view.clientHeight;
    const leftmost = edges[column + 1] - view.clientWidth;
    view.scrollTop = clamp(view.scrollTop, lowest, row * ROW_HEIGHT);
    view.scrollLeft = clamp(view.scrollLeft, leftmost, edges[column] - this.#gutter);
    this.#draw();
  }
}
