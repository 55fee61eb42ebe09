// The plot of a series: a curve for each figure, and a mark where one stepped.

/**
 * @typedef {object} Curve
 * @property {string} name
 * @property {(number | null)[]} values one for each point
 * @property {number[]} steps the indexes of the points at which a new level begins
 */

/**
 * @param {object} data
 * @param {string} data.axis what tells the points apart, or nothing
 * @param {string} data.unit
 * @param {string[]} data.points
 * @param {Curve[]} data.curves
 */
views.series = ({ axis, unit, points, curves }) => {
    const title = `Median at each ${axis || "point"}`;
    const show = unit === "time" ? showTime : unit === "bytes" ? showBytes : showCount;
    const frame = {
        label: title,
        height: 260,
        x: {
            low: -0.4,
            high: points.length - 0.6,
            ticks: points.map((_, at) => at),
            /** @type {Show} */
            show: (at) => shorten(points[at].replace(/^.*\/(?=.)|\.json$/g, ""), 9),
            label: axis,
        },
        y: axisFromZero(
            curves.flatMap(({ values }) => values.map((value) => value ?? 0)),
            show,
        ),
    };
    const chart = plot(frame, (x, y, box) =>
        curves.flatMap(({ name, values, steps }, i) => {
            const known = values.flatMap((value, at) => (value === null ? [] : [[x(at), y(value)]]));
            const d = known.length ? polyline(known) : "";

            return [
                ...steps.map((at) =>
                    svg(
                        "path",
                        { class: "marker", d: `M${x(at - 0.5)} ${box.top}V${box.bottom}` },
                        svg("title", {}, `${name} stepped at ${points[at]}`),
                    ),
                ),
                svg("path", { class: "line", d, style: `stroke:${seriesColour(i)}` }),
                dots(known, seriesColour(i)),
            ];
        }),
    );

    return [card(title, chart, legend(curves.map(({ name }) => name)))];
};
