// Fills the page's placeholders, and sets up the theme and the shortcut.

/** @param {Element} script holds the data of the view that takes its place */
function build(script) {
    const view = views[script.getAttribute("data-view") ?? ""];

    if (script.isConnected) script.replaceWith(...view(JSON.parse(script.textContent ?? "")));
}

/** Paper has no scrolling and nothing to click, so all is unfolded and drawn to its width. */
function setUpPrinting() {
    /** @type {Element[]} */
    let folded = [];
    /** @type {(printing: boolean) => void} */
    const redraw = (printing) => {
        document.documentElement.classList.toggle("printing", printing);
        for (const part of folded) part.toggleAttribute("open", printing);
        if (printing) document.querySelectorAll("script[data-view]").forEach(build);
        dispatchEvent(new Event("printing"));
        for (const chart of document.querySelectorAll(".plot, .icicle")) sizeChecks.get(chart)?.();
    };

    addEventListener("beforeprint", () => {
        if (!isPrinting()) folded = [...document.querySelectorAll("details:not([open])")];
        redraw(true);
    });
    addEventListener("afterprint", () => redraw(false));
}

function start() {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const toggle = html("button", { class: "theme" }, "Dark");
    /** @type {(dark: boolean) => void} */
    const setTheme = (dark) => {
        document.documentElement.classList.toggle("dark", dark);
        toggle.setAttribute("aria-pressed", `${dark}`);
    };

    setTheme(system.matches);
    system.onchange = () => setTheme(system.matches);
    toggle.onclick = () => setTheme(toggle.getAttribute("aria-pressed") !== "true");
    document.querySelector("header")?.append(toggle);
    setUpPrinting();

    // What is folded away is built when it is opened.
    for (const script of document.querySelectorAll("script[data-view]")) {
        const folded = script.closest("details:not([open])");

        if (folded) folded.addEventListener("toggle", () => build(script), { once: true });
        else build(script);
    }
    addEventListener("keydown", (event) => {
        if (event.key !== "/" || document.activeElement?.matches("[type=search]")) return;

        const near = document.activeElement?.closest("details[open]") ?? document;
        const search = near.querySelector("input[type=search]");

        if (!(search instanceof HTMLInputElement)) return;
        event.preventDefault();
        search.focus();
    });
}

start();
