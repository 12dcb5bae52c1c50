"use strict";

/**
 * A table of any length: only the rows in sight are in the document.
 * A column has `heading` and `cell(row)`, and may have `width`, `style`, `help`, `tip(row)` and `order(row)`.
 */
class Table {
  static ROW_HEIGHT = 20;

  /** `classOf(row)` styles a row. If `titleOf(row)` gives an element, that is all of the row. */
  constructor(section, columns, { onPick, classOf, titleOf = () => null }) {
    Object.assign(this, { columns, classOf, titleOf, rows: [] });
    this.scroller = find(`${section} .scroller`);
    this.body = find(`${section} tbody`);
    find(`${section} thead`).append(make("tr", {}, ...columns.map((column) => this.heading(column))));
    this.body.addEventListener("click", (event) => {
      const line = event.target.closest("tr[data-row]");
      if (line && getSelection().isCollapsed) onPick(this.rows[line.dataset.row]);
    });
    this.scroller.addEventListener("scroll", () => this.draw());
    addEventListener("resize", () => this.draw());
  }

  heading(column) {
    const cell = make("th", { className: column.style ?? "", title: column.help ?? "" }, column.heading);
    if (column.width) cell.style.width = `${column.width}px`;
    if (!column.order) return cell;
    cell.classList.add("sorts");
    cell.addEventListener("click", () => {
      const sign = cell.ariaSort === "descending" ? 1 : -1;
      for (const other of cell.parentNode.children) other.ariaSort = null;
      cell.ariaSort = sign > 0 ? "ascending" : "descending";
      const compare = (a, b) => sign * ((a > b) - (a < b));
      this.show([...this.rows].sort((a, b) => compare(column.order(a), column.order(b))));
    });
    return cell;
  }

  show(rows) {
    this.rows = rows;
    this.scroller.scrollTop = 0;
    this.draw();
  }

  /** Brings the row into sight, if it is one of this table's. */
  reveal(row) {
    const top = this.rows.indexOf(row) * Table.ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.scroller;
    if (top >= 0 && (top < scrollTop || top > scrollTop + clientHeight - 2 * Table.ROW_HEIGHT)) {
      this.scroller.scrollTop = top - Table.ROW_HEIGHT * Math.floor(clientHeight / Table.ROW_HEIGHT / 2 - 1);
    }
    this.draw();
  }

  draw() {
    const inSight = Math.ceil(innerHeight / Table.ROW_HEIGHT);
    const first = clamp(Math.floor(this.scroller.scrollTop / Table.ROW_HEIGHT) - 10, 0, this.rows.length);
    const lines = this.rows.slice(first, first + inSight + 20).map((row, index) => this.line(row, first + index));
    const filler = (rows) => {
      const line = make("tr");
      line.style.height = `${rows * Table.ROW_HEIGHT}px`;
      return line;
    };
    this.body.replaceChildren(filler(first), ...lines, filler(this.rows.length - first - lines.length));
  }

  line(row, position) {
    const title = this.titleOf(row);
    if (title) return make("tr", { className: "function" }, make("td", { colSpan: this.columns.length }, title));
    const cells = this.columns.map((column) =>
      make("td", { className: column.style ?? "", title: column.tip?.(row) ?? "" }, column.cell(row)),
    );
    const line = make("tr", { className: this.classOf(row) }, ...cells);
    line.dataset.row = position;
    return line;
  }
}
