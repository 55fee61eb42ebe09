// The charts of memory, ranks and repeated runs.

const MOST_SERIES = 24; // in the chart of distributions

/** @type {(points: number[][]) => string} */
const polyline = (points) =>
    `M${points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;

/** @param {{title: string, wall: number | null, samples: [number, number][]}} data */
views.memory = ({ title, wall, samples }) => {
    const [first, last] = extent(samples.map(([at]) => at));
    const frame = {
        label: title,
        height: 170,
        x: { low: 0, high: Math.max(wall ?? 0, last), show: showTime },
        y: axisFromZero(
            samples.map(([, bytes]) => bytes),
            showBytes,
        ),
    };
    const chart = plot(frame, (x, y, box) => {
        const points = samples.map(([at, bytes]) => [x(at), y(bytes)]);
        const d = polyline(points);

        return [
            svg("path", { class: "area", d: `${d}V${box.bottom}H${x(first)}z` }),
            svg("path", { class: "line", d, style: `stroke:${seriesColour(0)}` }),
            dots(points.length <= 40 ? points : [], seriesColour(0)),
        ];
    });

    return [card(title, chart)];
};

/** @param {{mean: number, ranks: [rank: number, wall: number, name: string, status: string][]}} data */
views.ranks = ({ mean, ranks }) => {
    const title = "Wall time of each rank";
    const [first, last] = extent(ranks.map(([rank]) => rank));
    const frame = {
        label: title,
        height: 200,
        x: { low: first - 0.6, high: last + 0.6, show: showCount, label: "rank" },
        y: axisFromZero(
            ranks.map(([, wall]) => wall),
            showTime,
        ),
    };
    const chart = plot(frame, (x, y, box) => {
        const width = Math.max(1, Math.min(64, 0.8 * (x(1) - x(0))));
        /** Of the ranks that share a pixel, the one to show: a failed one, or else the slowest. */
        const shown = new Map();

        for (const rank of [...ranks].sort((a, b) => +!!a[3] - +!!b[3] || a[1] - b[1]))
            shown.set(Math.round(x(rank[0])), rank);
        return [
            ...[...shown].map(([at, [, wall, name, status]]) =>
                svg(
                    "path",
                    {
                        d: `M${at - width / 2} ${box.bottom}V${y(wall)}h${width}V${box.bottom}z`,
                        style: `fill:${status ? "var(--bad)" : seriesColour(0)}`,
                    },
                    svg("title", {}, `${name}: ${showTime(wall)} ${status}`),
                ),
            ),
            svg("path", { class: "marker", d: `M${box.left} ${y(mean)}H${box.right}` }),
            svg("text", { x: box.right + 22, y: y(mean) - 5, "text-anchor": "end" }, "mean"),
        ];
    });

    return [card(title, chart)];
};

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {number} median
 * @property {number} p5
 * @property {number} p95
 * @property {[name: string, value: string][]} parameters
 * @property {[order: number, value: number][]} runs
 */

/** @type {(series: Series[], show: Show) => Axis} */
function axisOfRuns(series, show) {
    return axisAround(
        series.flatMap(({ runs }) => runs.map(([, value]) => value)),
        show,
    );
}

/**
 * A histogram for each series, on one axis. `first` is the number of the first, for its colour.
 * @type {(series: Series[], first: number, step: number, show: Show) => HTMLElement}
 */
function histograms(series, first, step, show) {
    const x = axisOfRuns(series, show);
    const height = step * series.length + (x.log ? 56 : 40);

    return plot({ label: "Distribution of the runs", height, x }, (x, _, box) =>
        series.flatMap(({ name, median, runs }, i) => {
            const floor = box.top + step * (i + 1);
            const place = { x, box, floor, height: step - 28, colour: seriesColour(first + i) };

            return [
                svg("path", { class: "rule", d: `M${box.left} ${floor}H${box.right}` }),
                bars(
                    runs.map(([, value]) => [value, value, 1]),
                    place,
                ),
                svg("path", { class: "marker", d: `M${x(median)} ${floor}v${24 - step}` }),
                rowLabel(name, `median ${show(median)}`, box, floor - step + 17),
            ];
        }),
    );
}

/** @type {(series: Series[], show: Show, metric: string) => HTMLElement} */
function distributions(series, show, metric) {
    const shown = series.slice(0, MOST_SERIES);
    const [low, high] = extent(shown.map(({ median }) => median));
    const cut = shown.length < series.length ? ` (first ${MOST_SERIES} commands)` : "";

    // On one axis, series that lie far apart would each shrink to a bar.
    if (high > 2 * low)
        return card(
            `Distribution of ${metric}, each on its own axis${cut}`,
            ...shown.map((one, i) => histograms([one], i, 56, show)),
        );
    return card(
        `Distribution of ${metric}${cut}`,
        histograms(shown, 0, Math.max(56, 210 / shown.length), show),
    );
}

/** @type {(series: Series[], axis: Axis) => HTMLElement} */
function runOrder(series, axis) {
    const title = "In the order of running";
    const last = extent(series.map(({ runs }) => extent(runs.map(([order]) => order))[1]))[1];
    const x = { low: 0, high: last + 1, show: showCount, label: "run" };
    const chart = plot({ label: title, height: 230, x, y: axis }, (x, y) =>
        series.map(({ runs }, i) =>
            dots(
                runs.map(([order, value]) => [x(order), y(value)]),
                seriesColour(i),
                last > 400 ? 3 : 6,
            ),
        ),
    );

    return card(title, chart, legend(series.map(({ name }) => name)));
}

/**
 * What the names have in common, with the parameter in place of the part that differs.
 * @type {(names: string[], parameter: string) => string}
 */
function commonName(names, parameter) {
    const words = names.map((name) => name.split(/([^\p{L}\p{N}.]+)/u));
    /** @type {(word: string, i: number) => string} */
    const keep = (word, i) => (words.every((other) => other[i] === word) ? word : `{${parameter}}`);

    return words[0].map(keep).join("");
}

/**
 * The median along one parameter: a line for each command and each setting of the others.
 * @type {(series: Series[], parameter: string, show: Show, metric: string) => HTMLElement[]}
 */
function parameterCurve(series, parameter, show, metric) {
    /** @type {(series: Series) => string | undefined} */
    const valueOf = ({ parameters }) => parameters.find(([name]) => name === parameter)?.[1];
    const values = [...new Set(series.flatMap((one) => valueOf(one) ?? []))];
    const numeric = values.every((value) => value.trim() && Number.isFinite(+value));
    /** @type {Map<string, number>} */
    const seen = new Map();
    /** @type {Map<string, {at: number, one: Series}[]>} */
    const lines = new Map();

    for (const one of series) {
        const value = valueOf(one);

        if (value === undefined) continue;

        // Commands with the same parameters always come in the same order.
        const setting = JSON.stringify(one.parameters);
        const command = seen.get(setting) ?? 0;
        const key = JSON.stringify([
            command,
            one.parameters.filter(([name]) => name !== parameter),
        ]);

        seen.set(setting, command + 1);
        if (!lines.has(key)) lines.set(key, []);
        lines.get(key)?.push({ at: numeric ? +value : values.indexOf(value), one });
    }
    if (values.length < 2) return [];

    const curves = [...lines.values()].map((line) => line.sort((a, b) => a.at - b.at));
    const ticks = [...new Set(curves.flat().map(({ at }) => at))].sort((a, b) => a - b);
    const [low, high] = extent(ticks);
    const title = `Median ${metric} by ${parameter}, with p5 to p95`;
    /** @type {Axis} */
    const x = {
        low,
        high,
        ticks,
        label: parameter,
        log:
            numeric &&
            low > 0 &&
            ticks.length > 2 &&
            high - ticks[ticks.length - 2] > 8 * (ticks[1] - low),
        show: (at) => (numeric ? `${at}` : shorten(values[at], 12)),
    };
    const y = axisFromZero(
        curves.flat().map(({ one }) => one.p95),
        show,
    );
    const chart = plot({ label: title, height: 260, x, y }, (x, y) =>
        curves.flatMap((curve, i) => {
            const points = curve.map(({ at, one }) => [x(at), y(one.median)]);
            const whiskers = curve.map(({ at, one }) => `M${x(at)} ${y(one.p5)}V${y(one.p95)}`);
            const d = (numeric ? polyline(points) : "") + whiskers.join("");

            return [
                svg("path", { class: "line", d, style: `stroke:${seriesColour(i)}` }),
                dots(points, seriesColour(i), 8),
            ];
        }),
    );
    const names = curves.map((curve) =>
        commonName(
            curve.map(({ one }) => one.name),
            parameter,
        ),
    );

    return [card(title, chart, legend(names))];
}

/** @param {{metric: string, unit: "time" | "bytes" | "count", series: Series[]}} data */
views.runs = ({ metric, unit, series }) => {
    const show = { time: showTime, bytes: showBytes, count: showCount }[unit];
    const parameters = new Set(
        series.flatMap(({ parameters }) => parameters.map(([name]) => name)),
    );
    const curves = [...parameters].flatMap((name) => parameterCurve(series, name, show, metric));

    if (!series.length) return [];
    return [
        ...curves,
        html(
            "div",
            { class: "pair" },
            distributions(series, show, metric),
            runOrder(series, axisOfRuns(series, show)),
        ),
    ];
};
