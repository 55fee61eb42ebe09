// The charts of memory, ranks and repeated runs.

const MOST_SERIES = 24; // in the chart of distributions

/** @type {(points: number[][]) => string} */
const polyline = (points) =>
    `M${points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;

/**
 * @param {object} data
 * @param {string} data.title
 * @param {number | null} data.wall
 * @param {number | null} data.peak as the summary has it
 * @param {string} data.mark stands before a peak that is a bound
 * @param {[number, number][]} data.samples
 */
views.memory = ({ title, wall, peak, mark, samples: taken }) => {
    // The kernel's running counts are approximate, and can pass its own record of the peak.
    const samples = taken.map(([at, bytes]) => [at, Math.min(bytes, peak ?? bytes)]);
    const [first, last] = extent(samples.map(([at]) => at));
    const highest = extent(samples.map(([, bytes]) => bytes))[1];
    const top = peak ?? highest;
    const frame = {
        label: title,
        height: 170,
        x: { low: 0, high: Math.max(wall ?? 0, last), show: showTime },
        y: axisFromZero([top], showBytes),
    };
    const chart = plot(frame, (x, y, box, tell) => {
        const points = samples.map(([at, bytes]) => [x(at), y(bytes)]);
        const d = polyline(points);

        for (const [at, bytes] of samples)
            tell(x(at), y(bytes), () => `${showBytes(bytes)} at ${showTime(at)}`);
        return [
            svg("path", { class: "marker", d: `M${box.left} ${y(top)}H${box.right}` }),
            svg("text", { x: box.left + 4, y: y(top) - 6 }, `peak ${mark}${showBytes(top)}`),
            svg("path", { class: "area", d: `${d}V${box.bottom}H${x(first)}z` }),
            svg("path", { class: "line", d, style: `stroke:${seriesColour(0)}` }),
            dots(points.length <= 40 ? points : [], seriesColour(0)),
        ];
    });
    const gap =
        highest < 0.98 * top
            ? `The peak fell between samples, the highest of which is ${showBytes(highest)}.`
            : "";

    return [card(title, chart, html("small", { class: "dim" }, gap))];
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
    const chart = plot(frame, (x, y, box, tell) => {
        const width = Math.max(1, Math.min(64, 0.8 * (x(1) - x(0))));
        /** Of the ranks that share a pixel, the one to show: a failed one, or else the slowest. */
        const shown = new Map();

        for (const rank of [...ranks].sort((a, b) => +!!a[3] - +!!b[3] || a[1] - b[1]))
            shown.set(Math.round(x(rank[0])), rank);
        for (const [rank, wall, name, status] of ranks)
            tell(x(rank), y(wall), () => `${name}: ${showTime(wall)} ${status}`.trim());
        return [
            ...[...shown].map(([at, [, wall, , status]]) =>
                svg("path", {
                    d: `M${at - width / 2} ${box.bottom}V${y(wall)}h${width}V${box.bottom}z`,
                    style: `fill:${status ? "var(--bad)" : seriesColour(0)}`,
                }),
            ),
            svg("path", { class: "marker", d: `M${box.left} ${y(mean)}H${box.right}` }),
            svg("text", { x: box.left, y: box.top - 6 }, `dashed: the mean, ${showTime(mean)}`),
        ];
    });

    return [card(title, chart)];
};

/**
 * @typedef {object} Series
 * @property {string} name begins with the side
 * @property {string} side "old: " or "new: " in a comparison
 * @property {string} template the command before its parameters were filled in, if that is known
 * @property {number} median
 * @property {number} p5
 * @property {number} p95
 * @property {[name: string, value: string][]} parameters
 * @property {[order: number, value: number][]} runs none if all failed
 */

/** @type {(series: Series[], show: Show) => Axis} */
function axisOfRuns(series, show) {
    return axisAround(
        series.flatMap(({ runs }) => runs.map(([, value]) => value)),
        show,
    );
}

/**
 * A histogram for each series, on one axis. `first` is the number of the first, for its colour and
 * its label.
 * @param {Series[]} series
 * @param {number} first
 * @param {number} step
 * @param {Show} show
 * @param {ReturnType<typeof rowLabels>} label
 */
function histograms(series, first, step, show, label) {
    const axis = axisOfRuns(series, show);
    const height = step * series.length + (axis.log ? 56 : 40);

    return plot({ label: "Distribution of the runs", height, x: axis }, (x, _, box, tell) =>
        series.flatMap(({ name, median, runs }, i) => {
            const floor = box.top + step * (i + 1);
            const place = { x, box, floor, height: step - 28, colour: seriesColour(first + i) };

            return [
                svg("path", { class: "rule", d: `M${box.left} ${floor}H${box.right}` }),
                bars(
                    runs.map(([, value]) => [value, value, 1]),
                    place,
                    { axis, tell, say: (count) => `${name}\n${plural(Math.round(count), "run")}` },
                ),
                svg("path", { class: "marker", d: `M${x(median)} ${floor}v${24 - step}` }),
                label(first + i, box, floor - step + 17),
            ];
        }),
    );
}

/** @type {(series: Series[], show: Show, metric: string) => HTMLElement} */
function distributions(series, show, metric) {
    const shown = series.slice(0, MOST_SERIES);
    const [low, high] = extent(shown.map(({ median }) => median));
    const cut = shown.length < series.length ? ` (first ${MOST_SERIES} commands)` : "";
    const label = rowLabels(
        shown.map(({ name }) => name),
        shown.map(({ median }) => `median ${show(median)}`),
    );

    // On one axis, series that lie far apart would each shrink to a bar.
    if (high > 2 * low)
        return card(
            `Distribution of ${metric}, each on its own axis${cut}`,
            ...shown.map((one, i) => histograms([one], i, 56, show, label)),
        );
    return card(
        `Distribution of ${metric}${cut}`,
        histograms(shown, 0, Math.max(56, 210 / shown.length), show, label),
    );
}

/** @type {(series: Series[], axis: Axis) => HTMLElement} */
function runOrder(series, axis) {
    const title = "In the order of running";
    const last = extent(series.map(({ runs }) => extent(runs.map(([order]) => order))[1]))[1];
    const x = { low: 0, high: last + 1, show: showCount, label: "run" };
    const show = finely(axis);
    const chart = plot({ label: title, height: 230, x, y: axis }, (x, y, _, tell) =>
        series.map(({ name, runs }, i) => {
            for (const [order, value] of runs)
                tell(x(order), y(value), () => `${name}\nrun ${order}: ${show(value)}`);
            return dots(
                runs.map(([order, value]) => [x(order), y(value)]),
                seriesColour(i),
                last > 400 ? 3 : 6,
            );
        }),
    );

    return card(title, chart, legend(series.map(({ name }) => name)));
}

/**
 * The name of a line: its command as the user wrote it, with the other parameters filled in. A name
 * that the user gave stands in for it, if one pattern accounts for the name at every point.
 * @type {(line: Series[], parameter: string) => string}
 */
function lineName(line, parameter) {
    const { name, side, template, parameters } = line[0];
    const hole = `{${parameter}}`;
    /** @type {(text: string, values: [string, string][]) => string} */
    const filled = (text, values) =>
        values.reduce((text, [name, value]) => text.split(`{${name}}`).join(value), text);
    const others = parameters.filter(([name]) => name !== parameter);
    const unseen = others.filter(([name]) => !template.includes(`{${name}}`));
    const command = [side + filled(template, others), ...unseen.map((pair) => pair.join(" = "))];

    if (template && name.startsWith(side + filled(template, parameters))) return command.join(", ");

    const value = parameters.find(([name]) => name === parameter)?.[1] ?? "";
    const parts = name.split(value);
    const patterns = parts.map((_, i) =>
        i ? parts.slice(0, i).join(value) + hole + parts.slice(i).join(value) : parts.join(hole),
    );
    const names = line.length > 1 ? `${name} to ${line[line.length - 1].name}` : name;

    return (
        patterns.find((text) => line.every((one) => filled(text, one.parameters) === one.name)) ??
        (template ? command.join(", ") : names)
    );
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

        // Where the templates are alike or unknown, the commands come in one order for each value.
        const setting = JSON.stringify([one.side, one.template, one.parameters]);
        const command = seen.get(setting) ?? 0;
        const others = one.parameters.filter(([name]) => name !== parameter);
        const key = JSON.stringify([one.side, one.template, command, others]);

        seen.set(setting, command + 1);
        if (!lines.has(key)) lines.set(key, []);
        lines.get(key)?.push({ at: numeric ? +value : values.indexOf(value), one });
    }
    if (values.length < 2) return [];

    const curves = [...lines.values()].map((line) => line.sort((a, b) => a.at - b.at));
    const ticks = [...new Set(curves.flat().map(({ at }) => at))].sort((a, b) => a - b);
    const [low, high] = extent(ticks);
    const title = `Median ${metric} by ${parameter}, with p5 to p95`;
    const fit = nameFitter(() => values, 12);
    /** @type {Axis} */
    const x = {
        low: numeric ? low : low - 0.4,
        high: numeric ? high : high + 0.4,
        ticks,
        label: parameter,
        log:
            numeric &&
            low > 0 &&
            ticks.length > 2 &&
            high - ticks[ticks.length - 2] > 8 * (ticks[1] - low),
        show: (at) => (numeric ? `${at}` : fit(values[at], Math.max(90, (0.7 * innerWidth) / values.length))),
    };
    const y = axisFromZero(
        curves.flat().map(({ one }) => one.p95 ?? 0),
        show,
    );
    const names = curves.map((curve) =>
        lineName(
            curve.map(({ one }) => one),
            parameter,
        ),
    );
    const chart = plot({ label: title, height: 260, x, y }, (x, y, _, tell) =>
        curves.flatMap((curve, i) => {
            const timed = curve.filter(({ one }) => one.runs.length);
            const points = timed.map(({ at, one }) => [x(at), y(one.median)]);
            const whiskers = timed.map(({ at, one }) => `M${x(at)} ${y(one.p5)}V${y(one.p95)}`);
            // The line breaks where all runs failed.
            const joints = curve.map(({ at, one }, j) => {
                const verb = curve[j - 1]?.one.runs.length ? "L" : "M";

                return numeric && one.runs.length ? `${verb}${x(at)} ${y(one.median)}` : "";
            });
            const d = joints.join("") + whiskers.join("");

            for (const { at, one } of timed) {
                const spread = `p5 ${show(one.p5)}, p95 ${show(one.p95)}`;

                tell(x(at), y(one.median), () => `${one.name}\n${show(one.median)} (${spread})`);
            }
            return [
                svg("path", { class: "line", d, style: `stroke:${seriesColour(i)}` }),
                dots(points, seriesColour(i), 8),
            ];
        }),
    );
    const numbered = names.map((name, i) =>
        names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} (line ${i + 1})`,
    );

    return [card(title, chart, legend(numbered))];
}

/** @param {{metric: string, unit: "time" | "bytes" | "count", series: Series[]}} data */
views.runs = ({ metric, unit, series }) => {
    const show = { time: showTime, bytes: showBytes, count: showCount }[unit];
    const parameters = new Set(
        series.flatMap(({ parameters }) => parameters.map(([name]) => name)),
    );
    const curves = [...parameters].flatMap((name) => parameterCurve(series, name, show, metric));
    const timed = series.filter(({ runs }) => runs.length);

    if (!timed.length) return [];
    return [
        ...curves,
        html(
            "div",
            { class: "pair" },
            distributions(timed, show, metric),
            runOrder(timed, axisOfRuns(timed, show)),
        ),
    ];
};
