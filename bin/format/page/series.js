// @ts-check
// The plot of a series: a curve for each figure, and a mark where one stepped.

/* global views, svg, card, plot, polyline, dots, legend, seriesColour, axisFromZero, nameFitter */
/* global showTime, showBytes, showCount */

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
    const files = points.map((point) => point.replace(/^.*\/(?=.)|\.json$/g, ""));
    const labels = new Set(files).size === new Set(points).size ? files : points;
    const fit = nameFitter(() => labels, 12);
    const frame = {
        label: title,
        height: 260,
        x: {
            low: -0.4,
            high: points.length - 0.6,
            ticks: points.map((_, at) => at),
            /** @type {Show} */
            show: (at) => fit(labels[at], 120),
            label: axis,
        },
        y: axisFromZero(
            curves.flatMap(({ values }) => values.map((value) => value ?? 0)),
            show,
        ),
    };
    const chart = plot(frame, (x, y, box, tell) =>
        curves.flatMap(({ name, values, steps }, i) => {
            const known = values.flatMap((value, at) => (value === null ? [] : [[x(at), y(value)]]));
            const d = known.length ? polyline(known) : "";

            values.forEach((value, at) => {
                const stepped = steps.includes(at) ? ", where it stepped" : "";

                if (value !== null)
                    tell(x(at), y(value), () => `${name}\n${show(value)} at ${points[at]}${stepped}`);
            });
            return [
                ...steps.map((at) =>
                    svg("path", { class: "marker", d: `M${x(at - 0.5)} ${box.top}V${box.bottom}` }),
                ),
                svg("path", { class: "line", d, style: `stroke:${seriesColour(i)}` }),
                dots(known, seriesColour(i)),
            ];
        }),
    );

    return [card(title, chart, legend(curves.map(({ name }) => name)))];
};
