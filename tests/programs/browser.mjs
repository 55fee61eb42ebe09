// browser.mjs PAGE [WORD VALUE]...: opens a local page in Chromium and does what the words say.
//   key Tab      type TEXT       click SELECTOR   scheme dark    size 1200x800    shot FILE.png
//   double SELECTOR (a double click)   hover SELECTOR   drag SELECTOR (across it)   pdf FILE
//   holds JS     print JS        time LABEL (prints the milliseconds since the last "time")
// It fails if a condition is false, a script throws, or the page asks for anything but itself.
import { spawn } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { pathToFileURL } from "node:url";

const [page, ...words] = process.argv.slice(2);
const url = pathToFileURL(realpathSync(page)).href;
const profile = mkdtempSync(`${tmpdir()}/browser-`);
const flags = `--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --remote-debugging-pipe`.split(
    /\s+/,
);
const browser = spawn(
    "chromium",
    [...flags, `--user-data-dir=${profile}`, ...(process.getuid() ? [] : ["--no-sandbox"])],
    { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] },
);
const waiting = new Map();
const faults = [];
let received = "";
let sent = 0;
let sessionId;

browser.stdio[4].setEncoding("utf8").on("data", (text) => {
    const messages = (received + text).split("\0");

    received = messages.pop();
    for (const { id, method, params, result, error } of messages.map((one) => JSON.parse(one))) {
        waiting.get(id ?? method)?.(result);
        if (error) faults.push(error.message);
        if (method === "Runtime.exceptionThrown")
            faults.push(params.exceptionDetails.exception.description);
        if (method === "Log.entryAdded") faults.push(params.entry.text);
        if (method === "Network.requestWillBeSent" && params.request.url !== url)
            faults.push(`asked for ${params.request.url}`);
    }
});
browser.on("exit", () => rmSync(profile, { recursive: true, force: true, maxRetries: 9 }));

const next = (key) => new Promise((resolve) => waiting.set(key, resolve));

function send(method, params = {}) {
    browser.stdio[3].write(`${JSON.stringify({ id: ++sent, sessionId, method, params })}\0`);
    return next(sent);
}

// In an expression, texts(SELECTOR) is the text of each such element.
async function evaluate(code) {
    const { result, exceptionDetails } = await send("Runtime.evaluate", {
        expression: `(texts => (${code}))(s => [...document.querySelectorAll(s)].map(e => e.textContent))`,
        returnByValue: true,
        awaitPromise: true,
    });

    if (exceptionDetails) throw new Error(`${code}: ${result.description}`);
    return result.value;
}

const settle = () =>
    evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
let since;

// The point that far across the element, halfway down.
const pointIn = (selector, share = 0.5) =>
    evaluate(`(element => {
        element.scrollIntoView({block: "nearest"});
        const box = element.getBoundingClientRect();
        return {x: box.x + box.width * ${share}, y: box.y + box.height / 2};
    })(document.querySelector(${JSON.stringify(selector)}))`);

const mouse = (type, place, clickCount = 1) =>
    send("Input.dispatchMouseEvent", { type, button: "left", clickCount, ...place });

async function click(selector, times) {
    const place = await pointIn(selector);

    for (let count = 1; count <= times; count++) {
        await mouse("mousePressed", place, count);
        await mouse("mouseReleased", place, count);
        await settle();
    }
}

const actions = {
    async key(key) {
        const text = key === "Enter" ? "\r" : key.length === 1 ? key : undefined;
        const windowsVirtualKeyCode = { Tab: 9, Enter: 13, " ": 32, Backspace: 8 }[key];

        await send("Input.dispatchKeyEvent", { type: "keyDown", key, text, windowsVirtualKeyCode });
        await send("Input.dispatchKeyEvent", { type: "keyUp", key, windowsVirtualKeyCode });
    },
    type: (text) => send("Input.insertText", { text }),
    click: (selector) => click(selector, 1),
    double: (selector) => click(selector, 2),
    hover: async (selector) =>
        send("Input.dispatchMouseEvent", { type: "mouseMoved", ...(await pointIn(selector)) }),
    async drag(selector) {
        const [from, to] = [await pointIn(selector, 0.01), await pointIn(selector, 0.99)];

        await mouse("mousePressed", from);
        await mouse("mouseMoved", to);
        await mouse("mouseReleased", to);
    },
    pdf: async (file) => writeFileSync(file, (await send("Page.printToPDF")).data, "base64"),
    scheme: (value) =>
        send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] }),
    size(value) {
        const [width, height] = value.split("x").map(Number);

        return send("Emulation.setDeviceMetricsOverride", {
            width,
            height,
            deviceScaleFactor: 1,
            mobile: false,
        });
    },
    shot: async (file) =>
        writeFileSync(file, (await send("Page.captureScreenshot")).data, "base64"),
    async holds(code) {
        if (!(await evaluate(code)))
            throw new Error(`not true: ${code}\n${await evaluate("document.body.innerText")}`);
    },
    print: async (code) => console.log(await evaluate(code)),
    time(label) {
        if (label) console.log(`${Math.round(performance.now() - since)} ${label}`);
        since = performance.now();
    },
};

try {
    const { targetId } = await send("Target.createTarget", { url: "about:blank" });

    ({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
    for (const domain of ["Page", "Runtime", "Log", "Network"]) await send(`${domain}.enable`);
    await actions.size("1200x800");
    actions.time("");
    await Promise.all([next("Page.loadEventFired"), send("Page.navigate", { url })]);
    await settle();
    for (let i = 0; i < words.length; i += 2) {
        await actions[words[i]](words[i + 1]);
        if (!["holds", "print", "time"].includes(words[i])) await settle();
    }
} catch (error) {
    faults.push(error.message);
}
sessionId = undefined;
send("Browser.close");
for (const fault of faults) console.error(fault);
process.exitCode = faults.length ? 1 : 0;
