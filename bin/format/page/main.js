// Fills the page's placeholders, and sets up the theme and the shortcut.

/** @param {Element} script holds the data of the view that takes its place */
function build(script) {
    const view = views[script.getAttribute("data-view") ?? ""];

    script.replaceWith(...view(JSON.parse(script.textContent ?? "")));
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

    // What is folded away is built when it is opened.
    for (const script of document.querySelectorAll("script[data-view]")) {
        const folded = script.closest("details:not([open])");

        if (folded) folded.addEventListener("toggle", () => build(script), { once: true });
        else build(script);
    }
    addEventListener("keydown", (event) => {
        if (event.key !== "/" || event.target instanceof HTMLInputElement) return;

        const near = document.activeElement?.closest("details[open]") ?? document;
        const search = near.querySelector("input[type=search]");

        if (!(search instanceof HTMLInputElement)) return;
        event.preventDefault();
        search.focus();
    });
}

start();
