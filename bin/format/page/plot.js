// Axes and frames for the charts.

/**
 * @typedef {object} Axis
 * @property {number} low
 * @property {number} high
 * @property {Show} show
 * @property {boolean} [log]
 * @property {number[]} [ticks] instead of round numbers
 * @property {string} [label]
 */

/** @typedef {(value: number) => number} Scale */

/**
 * About `count` round numbers along the axis.
 * @param {Axis} axis
 * @param {number} count
 * @returns {number[]}
 */
function ticksOf({ low, high, log, show, ticks }, count) {
    /** @type {number[]} */
    const found = [];

    if (ticks) return ticks.filter((_, i) => i % Math.ceil(ticks.length / count) === 0);
    if (log) {
        for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++)
            for (const digit of high / low > 10 ** (count / 2) ? [1] : [1, 2, 5])
                found.push(digit * 10 ** power);
        return found.filter((value) => value >= low && value <= high);
    }

    const least = (high - low) / count;
    const unit = show === showBytes ? 1024 ** Math.floor(Math.log2(high) / 10) : 1;
    const power = unit * 10 ** Math.floor(Math.log10(least / unit));
    const step = Math.max(1, power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10));

    for (let i = 0; i <= count + 1; i++) found.push((Math.ceil(low / step) + i) * step);
    // Three digits cannot tell very close ticks apart.
    return found.filter((value, i) => value <= high && (!i || show(value) !== show(found[i - 1])));
}

/** @type {(figure: string) => string} "40.0 ms" as "40 ms" */
const brief = (figure) => figure.replace(/\.0+ /, " ").replace(/(\.\d)0 /, "$1 ");

/** @type {(axis: Axis, from: number, to: number) => Scale} */
function scaleOf({ low, high, log }, from, to) {
    /** @type {Scale} */
    const bend = log ? (value) => Math.log(Math.max(value, low)) : (value) => value;

    return (value) =>
        from + ((to - from) * (bend(value) - bend(low))) / (bend(high) - bend(low) || 1);
}

/**
 * An axis with room around the values, logarithmic where they span a wide range.
 * @param {number[]} values
 * @param {Show} show
 * @returns {Axis}
 */
function axisAround(values, show) {
    const [low, high] = extent(values);
    const room = Math.max((high - low) * 0.06, high * 0.005, 1);

    if (high > 12 * Math.max(low, 1))
        return { low: Math.max(low, 1) / 1.3, high: high * 1.3, log: true, show };
    return { low: Math.max(0, low - room), high: high + room, show };
}

/** @type {(values: number[], show: Show) => Axis} */
function axisFromZero(values, show) {
    return { low: 0, high: extent(values)[1] * 1.08 || 1, show };
}

/**
 * A chart that fills its width. `marks` gives what is drawn inside the axes.
 * @param {{label: string, height: number, x: Axis, y?: Axis}} frame
 * @param {(x: Scale, y: Scale, box: DOMRect) => SVGElement[]} marks
 * @returns {HTMLElement}
 */
function plot({ label, height, x, y }, marks) {
    const holder = html("div", { class: "plot" });
    const caption = [x.label, x.log ? "logarithmic" : ""].filter(Boolean).join(", ");

    holder.style.height = `${height}px`;
    whenSized(holder, (width) => {
        const left = y ? 62 : 24;
        const box = new DOMRect(left, 16, width - left - 24, height - (caption ? 56 : 40));
        const across = scaleOf(x, box.left, box.right);
        const up = scaleOf(y ?? { low: 0, high: 1, show: String }, box.bottom, box.top);
        const chart = svg("svg", { width, height, role: "img", "aria-label": label });
        /** @type {(text: string, x: number, y: number, anchor: string) => void} */
        const write = (text, x, y, anchor) =>
            chart.append(svg("text", { x, y, "text-anchor": anchor }, text));

        for (const tick of ticksOf(x, Math.min(10, Math.max(3, Math.floor(box.width / 64))))) {
            const d = `M${across(tick)} ${box.bottom + 4}V${y ? box.bottom : box.top}`;

            chart.append(svg("path", { class: "rule", d }));
            write(
                x.ticks ? x.show(tick) : tick ? brief(x.show(tick)) : "0",
                across(tick),
                box.bottom + 18,
                "middle",
            );
        }
        for (const tick of y ? ticksOf(y, Math.max(2, Math.floor(box.height / 34))) : []) {
            chart.append(
                svg("path", { class: "rule", d: `M${box.left} ${up(tick)}H${box.right}` }),
            );
            write(tick && y ? brief(y.show(tick)) : "0", box.left - 8, up(tick) + 4, "end");
        }
        write(caption, (box.left + box.right) / 2, height - 4, "middle");
        chart.append(svg("path", { class: "axis", d: `M${box.left} ${box.bottom}H${box.right}` }));
        for (const mark of marks(across, up, box)) chart.append(mark);
        holder.replaceChildren(chart);
    });
    return holder;
}

/**
 * Points as one element, which stays quick with very many of them.
 * @param {number[][]} points
 * @param {string} colour
 */
function dots(points, colour, size = points.length > 400 ? 3 : 6) {
    const d = [...new Set(points.map(([x, y]) => `M${x.toFixed()} ${y.toFixed()}h0`))].join("");

    return svg("path", { class: "dots", d, style: `stroke:${colour};stroke-width:${size}` });
}

/**
 * Counts of values in equal slices of the box's width, as bars standing on `floor`.
 * @param {number[][]} values each a low and a high end, and a count that is spread between them
 * @param {{x: Scale, box: DOMRect, floor: number, height: number, colour: string}} place
 */
function bars(values, { x, box, floor, height, colour }) {
    const bins = Array(Math.max(1, Math.floor(box.width / 8))).fill(0);
    const width = box.width / bins.length;

    /** @type {Scale} */
    const place = (value) =>
        Math.max(0, Math.min(bins.length - 1e-6, (x(value) - box.left) / width));

    for (const [low, high, count] of values) {
        const from = place(low);
        const to = Math.max(place(high), from + 1e-7);

        for (let i = Math.floor(from); i < to; i++)
            bins[i] += (count * (Math.min(to, i + 1) - Math.max(from, i))) / (to - from);
    }

    const most = extent(bins)[1];
    const d = bins.map((count, i) => {
        const tall = Math.max(2, (height * count) / most);

        return count
            ? `M${box.left + i * width + 0.5} ${floor}v${-tall}h${width - 1}v${tall}z`
            : "";
    });

    return svg("path", { d: d.join(""), style: `fill:${colour}` });
}

/** @type {(names: string[]) => HTMLElement} */
function legend(names) {
    const items = names.map((name, i) =>
        html("li", {}, html("i", { style: `background:${seriesColour(i)}` }), name),
    );

    return html("ul", { class: "legend" }, ...items.slice(0, 16));
}

/** @type {(text: string, most: number) => string} */
function shorten(text, most) {
    const letters = [...text];

    return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

/**
 * A name and a remark above one row of a chart.
 * @type {(name: string, remark: string, box: DOMRect, y: number) => SVGElement}
 */
function rowLabel(name, remark, box, y) {
    const room = Math.max(12, Math.floor(box.width / 7.5) - remark.length);

    return svg(
        "text",
        { x: box.left, y },
        svg("tspan", { class: "strong" }, shorten(name, room)),
        svg("tspan", { dx: 10 }, remark),
    );
}
