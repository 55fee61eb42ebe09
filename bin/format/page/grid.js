// A sortable table that draws only the rows in sight, so that its length doesn't matter.

const ROW_HEIGHT = 30;
const ROWS_IN_SIGHT = 14;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {number} [width] in pixels; the first column takes what is left
 * @property {number} [least] and at least this
 * @property {boolean} [left]
 * @property {(row: Row) => number | string | null | undefined} value to sort by
 * @property {(row: Row) => Node | string} cell
 */

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number | null | undefined} value
 * @param {(value: number, row: Row) => string} show
 * @returns {Column<Row>}
 */
function numberColumn(title, value, show, width = 84) {
    /** @type {(row: Row) => string} */
    const cell = (row) => {
        const found = value(row);

        return found == null ? "" : show(found, row);
    };

    return { title, width, value, cell };
}

/**
 * Widens a column of numbers to hold the greatest, with a sign to spare.
 * @type {<Row>(column: Column<Row>, rows: Row[]) => Column<Row>}
 */
function fitted(column, rows) {
    const { value, cell, width } = column;
    const text = cell(rows.reduce((a, b) => ((value(b) ?? 0) > (value(a) ?? 0) ? b : a)));

    if (!width || typeof text !== "string") return column;
    return { ...column, width: Math.max(width, 24 + 8.5 * text.length) };
}

/** @template Row */
class Grid {
    static made = 0;

    /** @type {Row[]} */
    rows = [];
    /** @type {Row | undefined} */
    current;
    /** @type {Column<Row> | undefined} */
    sorted;
    direction = 1;
    id = `grid-${Grid.made++}`;
    body = html("tbody");

    /**
     * A column that is empty in all of `all` is left out.
     * @param {object} setup
     * @param {string} setup.label
     * @param {Column<Row>[]} setup.columns
     * @param {Row[]} setup.all
     * @param {() => void} setup.onSort
     * @param {(row: Row) => void} [setup.onSelect]
     * @param {(row: Row) => Attributes} [setup.describe]
     */
    constructor({ label, columns, all, onSort, onSelect, describe }) {
        this.columns = columns
            .filter(({ value }) => all.some((row) => (value(row) ?? "") !== ""))
            .map((column) => (column.left ? column : fitted(column, all)));
        this.onSelect = onSelect;
        this.describe = describe;
        this.headings = this.columns.map((column) => {
            const button = html("button", {}, column.title);
            const heading = html("th", { scope: "col", class: column.left ? "left" : "" }, button);

            if (column.width) heading.style.width = `${column.width}px`;
            button.onclick = () => {
                this.turn(column);
                this.element.scrollTop = 0;
                onSort();
            };
            return heading;
        });
        this.table = html(
            "table",
            { role: describe ? "treegrid" : "grid", tabindex: 0, "aria-label": label },
            html("thead", {}, html("tr", {}, ...this.headings)),
            this.body,
        );
        this.table.style.minWidth = `${this.columns.reduce((sum, c) => sum + (c.width ?? c.least ?? 240), 0)}px`;
        this.table.onkeydown = (event) => this.press(event);
        this.element = html("div", { class: "grid" }, this.table);
        this.element.style.maxHeight = `${(ROWS_IN_SIGHT + 1.5) * ROW_HEIGHT}px`;
        this.element.onscroll = () => this.draw();
    }

    /**
     * Sorts by the column, then the other way, then not at all.
     * @param {Column<Row>} column
     */
    turn(column) {
        const first = column.left ? 1 : -1;
        const again = this.sorted === column;

        this.sorted = again && this.direction !== first ? undefined : column;
        this.direction = again ? -this.direction : first;
        this.headings.forEach((heading, i) => {
            const order = this.direction > 0 ? "ascending" : "descending";

            heading.setAttribute("aria-sort", this.columns[i] === this.sorted ? order : "none");
        });
    }

    /**
     * The rows in the chosen order, with those that lack the figure last.
     * @param {Row[]} rows
     */
    sort(rows) {
        if (!this.sorted || rows.length < 2) return rows;

        const keys = rows.map(this.sorted.value);
        /** @type {(i: number, j: number) => number} */
        const order = (i, j) => {
            const a = keys[i];
            const b = keys[j];

            if (a == null || b == null) return +(a == null) - +(b == null);
            return a === b ? 0 : a < b ? -this.direction : this.direction;
        };

        return [...keys.keys()].sort(order).map((i) => rows[i]);
    }

    /** @param {Row[]} rows */
    show(rows) {
        this.rows = rows;
        this.table.setAttribute("aria-rowcount", `${rows.length + 1}`);
        this.draw();
    }

    draw(top = this.element.scrollTop) {
        const wanted = Math.min(Math.floor(top / ROW_HEIGHT), this.rows.length - ROWS_IN_SIGHT);
        const first = Math.max(0, wanted - 8);
        const rows = this.rows.slice(first, first + ROWS_IN_SIGHT + 18);
        /** @type {(count: number) => HTMLElement} */
        const gap = (count) =>
            html("tr", { "aria-hidden": "true", style: `height:${count * ROW_HEIGHT}px` });

        this.table.removeAttribute("aria-activedescendant");
        this.body.replaceChildren(
            gap(first),
            ...rows.map((row, i) => this.line(row, first + i)),
            gap(this.rows.length - first - rows.length),
        );
    }

    /** @type {(row: Row, index: number) => HTMLElement} */
    line(row, index) {
        const id = `${this.id}-${index}`;
        const line = html(
            "tr",
            { id, "aria-rowindex": index + 2, "aria-selected": `${row === this.current}` },
            ...this.columns.map(({ cell, left }) =>
                html("td", left ? { class: "left" } : {}, cell(row)),
            ),
        );

        if (row === this.current) this.table.setAttribute("aria-activedescendant", id);
        line.style.height = `${ROW_HEIGHT}px`;
        line.onclick = () => this.select(row);
        return fill(line, this.describe?.(row) ?? {}, []);
    }

    /**
     * Marks the row and scrolls to it.
     * @param {Row} row
     */
    reveal(row) {
        const at = this.rows.indexOf(row) * ROW_HEIGHT;
        const least = at - (ROWS_IN_SIGHT - 1) * ROW_HEIGHT;
        const now = this.element.scrollTop;
        const top = at < 0 ? now : Math.min(at, Math.max(least, now));

        this.current = row;
        this.draw(top);
        this.element.scrollTop = top;
    }

    /** @param {Row} row */
    select(row) {
        this.reveal(row);
        this.onSelect?.(row);
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        /** @type {Record<string, number>} */
        const moves = {
            ArrowDown: 1,
            ArrowUp: -1,
            PageDown: ROWS_IN_SIGHT,
            PageUp: -ROWS_IN_SIGHT,
            End: Infinity,
            Home: -Infinity,
        };

        if (!(event.key in moves) || !this.rows.length) return;

        const to = (this.current ? this.rows.indexOf(this.current) : -1) + moves[event.key];

        event.preventDefault();
        this.select(this.rows[Math.max(0, Math.min(this.rows.length - 1, to))]);
    }
}

/**
 * A search box for a table, with a count beside it. `search` returns the text of that count.
 * @param {string} label
 * @param {HTMLElement} table
 * @param {(query: string) => string} search
 */
function searchBar(label, table, search) {
    const input = html("input", {
        type: "search",
        placeholder: `${label}  /`,
        "aria-label": label,
    });
    const count = html("span", { class: "dim", role: "status" }, search(""));

    input.oninput = () => (count.textContent = search(input.value.toLowerCase()));
    input.onkeydown = (event) => {
        if (event.key !== "Enter" && event.key !== "ArrowDown") return;
        event.preventDefault();
        table.focus();
    };
    return html("div", { class: "tools" }, input, count);
}
