// @ts-check
// Long names are cut to fit so that what tells them apart stays in sight.

/* global extent */
/* exported shorten, textWidth, fitText, nameFitter */

const MOST_MEASURED = 200; // names that are measured to find the width of a letter
const ruler = document.createElement("canvas").getContext("2d");

/**
 * The width in pixels of a text in the page's font.
 * @param {string} text
 * @param {number} size of the font
 * @returns {number}
 */
function textWidth(text, size) {
    if (!ruler) return 0.6 * size * text.length;
    ruler.font = `500 ${size}px Inter, system-ui, "Segoe UI", sans-serif`;
    // The page gives all digits one width.
    return ruler.measureText(text.replace(/\d/g, "0")).width;
}

/**
 * Cuts the middle out, keeping more of the end than of the start.
 * @param {string} text
 * @param {number} most letters
 * @returns {string}
 */
function shorten(text, most) {
    const letters = [...text];
    const head = Math.floor(most / 3);

    if (letters.length <= most) return text;
    letters.splice(head, letters.length - Math.max(most, 1) + 1, "…");
    return letters.join("");
}

/**
 * @param {string} text
 * @param {number} pixels
 * @param {number} size of the font
 * @returns {string}
 */
function fitText(text, pixels, size) {
    const width = textWidth(text, size);

    if (width <= pixels) return text;
    return shorten(text, Math.floor(([...text].length * (pixels - size)) / width));
}

/**
 * Shortens different names. Those that would come out alike also keep the place where they part.
 * @param {string[]} names
 * @param {number} most letters
 * @returns {string[]}
 */
function shortenApart(names, most) {
    const short = names.map((name) => shorten(name, most));
    const head = Math.floor(most / 3);
    /** @type {Map<string, number[]>} */
    const alike = new Map();

    short.forEach((text, i) => alike.get(text)?.push(i) ?? alike.set(text, [i]));
    for (const group of alike.values()) {
        if (group.length < 2 || most < 9) continue;

        const letters = group.map((i) => [...names[i]]);
        const parting = letters[0].findIndex((letter, at) => letters.some((l) => l[at] !== letter));
        const common = parting < 0 ? letters[0].length : parting;
        const from = Math.max(head, common - Math.floor(most / 12));
        const gap = from > head ? "…" : "";
        const rests = letters.map((name) => gap + name.slice(from).join(""));

        shortenApart(rests, most - head).forEach((rest, at) => {
            short[group[at]] = letters[0].slice(0, head).join("") + rest;
        });
    }
    return short;
}

/**
 * Makes a function that fits any of these names into a width, unlike the others.
 * @param {() => string[]} list gives the names, once one of them may need cutting
 * @param {number} size of the font
 * @returns {(name: string, pixels: number) => string}
 */
function nameFitter(list, size) {
    /** @type {Map<number, Map<string, string>>} */
    const byWidth = new Map();
    /** @type {(pixels: number) => Map<string, string>} */
    const fitAll = (pixels) => {
        const long = [...new Set(list().filter((name) => name.length * size > pixels))];
        const step = Math.ceil(long.length / MOST_MEASURED);
        const widths = long
            .filter((_, i) => i % step === 0)
            .map((name) => textWidth(name, size) / [...name].length);
        const short = shortenApart(long, Math.floor((pixels - 1.5 * size) / extent(widths)[1]));

        return new Map(long.map((name, i) => [name, short[i]]));
    };

    return (name, pixels) => {
        if (textWidth(name, size) <= pixels) return name;
        if (byWidth.size > 16) byWidth.clear();
        if (!byWidth.has(pixels)) byWidth.set(pixels, fitAll(pixels));
        return byWidth.get(pixels)?.get(name) ?? name;
    };
}
