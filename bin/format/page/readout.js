// @ts-check
// Shows the value of a chart's point that is nearest the pointer, or chosen with the arrow keys.

/* global html */
/* exported addReadout */

/**
 * A place in a chart, in pixels, and what there is to say of it.
 * @typedef {{x: number, y: number, text: () => string}} Reading
 */

/**
 * @param {HTMLElement} holder the chart's element
 * @param {Reading[]} readings in the order in which the keys go through them
 */
function addReadout(holder, readings) {
    const ring = html("i", { class: "ring", hidden: "" });
    const tip = html("div", { class: "tip", "aria-live": "polite" });
    let current = 0;
    /** @type {(index: number) => void} */
    const show = (index) => {
        current = Math.max(0, Math.min(readings.length - 1, index));

        const { x, y, text } = readings[current];

        tip.textContent = text();
        tip.style.left = "0";
        tip.style.left = `${Math.max(0, Math.min(holder.clientWidth - tip.offsetWidth - 1, x - tip.offsetWidth / 2))}px`;
        tip.style.top = `${y > tip.offsetHeight ? y - tip.offsetHeight - 10 : y + 10}px`;
        ring.style.translate = `${x}px ${y}px`;
        ring.hidden = false;
    };
    const hide = () => {
        tip.textContent = "";
        ring.hidden = true;
    };

    holder.tabIndex = 0;
    holder.append(ring, tip);
    holder.onfocus = () => show(current);
    holder.onblur = hide;
    holder.onpointerleave = ({ pointerType }) => pointerType === "touch" || hide();
    holder.onpointerdown = holder.onpointermove = ({ clientX, clientY }) => {
        const { left, top } = holder.getBoundingClientRect();
        // The place along the x axis counts for more, so that a curve can be followed from afar.
        const distances = readings.map(({ x, y }) =>
            Math.hypot(3 * (left + x - clientX), top + y - clientY),
        );

        show(distances.reduce((best, distance, i) => (distance < distances[best] ? i : best), 0));
    };
    holder.onkeydown = (event) => {
        const page = Math.ceil(readings.length / 10);
        /** @type {Record<string, number>} */
        const moves = {
            ArrowLeft: -1,
            ArrowRight: 1,
            PageUp: -page,
            PageDown: page,
            Home: -Infinity,
            End: Infinity,
        };

        if (event.key === "Escape") hide();
        if (!(event.key in moves) || event.altKey) return;
        event.preventDefault();
        show(current + moves[event.key]);
    };
}
