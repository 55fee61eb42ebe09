// The regions of two results side by side.

/**
 * A side that lacks the region is null.
 * @typedef {[path: string, before: number | null, after: number | null, change: string,
 *            interval: string, verdict: string, ratio: number | null]} Change
 */

/** @param {{before: string, after: string, rows: Change[]}} data largest change first */
views.changes = ({ before, after, rows }) => {
    /** @type {(row: Change) => number} */
    const difference = (row) => (row[2] ?? 0) - (row[1] ?? 0);
    /** @type {(row: Change) => string} */
    const ink = (row) => (row[5] === "faster" ? "green" : row[5] === "slower" ? "red" : "");
    const largest = Math.abs(difference(rows[0])) || 1;
    /** @type {(row: Change) => Node} */
    const bar = (row) => {
        const d = `M70 10h${(68 * difference(row)) / largest}`;
        // Grey where the runs show that it may be chance.
        const unclear = row[5] === "inconclusive" || row[5] === "same";

        return svg(
            "svg",
            { class: "difference", width: 140, height: 20, "aria-hidden": "true" },
            svg("path", { class: "axis", d: "M70 0V20" }),
            svg("path", {
                class: `bar ${unclear ? "dim" : difference(row) > 0 ? "red" : "green"}`,
                d,
            }),
        );
    };
    /** @type {Column<Change>[]} */
    const columns = [
        {
            title: "region",
            left: true,
            value: (row) => row[0],
            cell: (row) => html("span", { class: "name", title: row[0] }, row[0]),
        },
        numberColumn(before, (row) => row[1], showTime, 96),
        numberColumn(after, (row) => row[2], showTime, 96),
        numberColumn("difference", difference, (ns) => (ns > 0 ? "+" : "") + showTime(ns), 104),
        {
            title: "size of change",
            width: 160,
            value: (row) => Math.abs(difference(row)),
            cell: bar,
        },
        {
            title: "change",
            width: 90,
            value: (row) => row[6] ?? (row[3] ? Infinity : null),
            cell: (row) => html("span", { class: ink(row) }, row[3]),
        },
        { title: "interval", width: 160, value: (row) => row[4], cell: (row) => row[4] },
        {
            title: "verdict",
            width: 110,
            left: true,
            value: (row) => row[5],
            cell: (row) => html("span", { class: ink(row) }, row[5]),
        },
    ];
    let found = rows;
    /** @type {Grid<Change>} */
    const grid = new Grid({
        label: "Changes of regions",
        columns,
        all: rows,
        onSort: () => grid.show(grid.sort(found)),
    });
    const tools = searchBar("Search changes", grid.table, (query) => {
        found = rows.filter(([path]) => path.toLowerCase().includes(query));
        grid.show(grid.sort(found));
        return (query ? `${showCount(found.length)} of ` : "") + plural(rows.length, "region");
    });

    return [html("section", { class: "card" }, tools, grid.element)];
};
