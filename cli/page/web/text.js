// Figures as people read them, and elements. Names reach the document as text nodes only.

/** @type {[number, string][]} */
const TIME_UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]];
const COUNT_FORMAT = new Intl.NumberFormat("en-US");

/** @param {number} ns */
const timeUnit = ns => TIME_UNITS.find(([size]) => ns >= size) ?? TIME_UNITS[3];
/** @param {number | bigint} count */
const formatCount = count => COUNT_FORMAT.format(count);
/** @param {number} share */
const formatShare = share => `${(share * 100).toFixed(1)}%`;
/** @param {number} count @param {string} noun */
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
/** @param {number} value @param {number} low @param {number} high */
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/**
 * Three significant digits.
 * @param {number} ns
 */
function formatTime(ns) {
    const rounded = Number(Math.round(ns).toPrecision(3));
    const [size, unit] = timeUnit(rounded);
    const value = rounded / size;
    return `${size === 1 || value >= 100 ? formatCount(Math.round(ns / size)) : value.toPrecision(3)} ${unit}`;
}

/**
 * A place on the timeline, cut from its decimal digits so that none is rounded.
 * @param {number} ns
 * @param {number} step the smallest difference that must show
 * @param {number} [scale] a time that picks the unit
 */
function formatInstant(ns, step, scale = ns) {
    const [size, unit] = timeUnit(report.offset_ns + scale);
    const places = String(size).length - 1;
    const digits = String(report.offset_ns + Math.round(ns)).padStart(places + 1, "0");
    const point = digits.length - places;
    const decimals = clamp(places - (String(Math.ceil(step)).length - 1), 0, places);
    const fraction = digits.slice(point, point + decimals).replace(/\d{3}(?=\d)/g, "$&\u202f");
    return `${digits.slice(0, point)}${fraction && "."}${fraction} ${unit}`;
}

/** @param {string} value */
function formatFigure(value) {
    if (/^-?\d+$/.test(value))
        return formatCount(BigInt(value));
    return value === "null" ? "not finite" : formatRatio(Number(value));
}

/** @param {number} value */
const formatRatio = value => value.toLocaleString("en-US", {maximumSignificantDigits: 6});

/** @param {string} id */
const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className)
        made.className = className;
    made.append(...children);
    return made;
}

/**
 * A name from the trace, kept from reordering the text around it.
 * @param {string} name
 */
const foreign = name => element("bdi", "", name);

/** @param {string} text @param {() => void} action */
function button(text, action) {
    const made = element("button", "", text);
    made.addEventListener("click", action);
    return made;
}

/** @param {string} name @param {string} value @param {string} [className] */
const term = (name, value, className = "") =>
    element("div", "", element("dt", "", name), element("dd", className, value));

/** @param {string} colour */
function swatch(colour) {
    const made = element("span", "swatch");
    made.style.background = colour;
    return made;
}

/** @param {number} share @param {string} colour */
function meter(share, colour) {
    const fill = element("span", "");
    fill.style.width = `${clamp(share, 0, 1) * 100}%`;
    fill.style.background = colour;
    return element("span", "meter", fill);
}

/**
 * Shows lines beside the pointer, or hides them if there are none.
 * @param {MouseEvent} event @param {string[]} lines
 */
function showTip(event, lines) {
    const tip = byId("tip");
    tip.hidden = !lines.length;
    tip.replaceChildren(...lines.map(line => element("div", "", line)));
    const {clientWidth, clientHeight} = document.documentElement;
    const below = event.clientY + 18;
    tip.style.left = `${clamp(event.clientX + 14, 0, clientWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${below + tip.offsetHeight < clientHeight ? below : Math.max(0, below - 30 - tip.offsetHeight)}px`;
}
