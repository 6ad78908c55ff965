// Colours, and canvases that stay sharp and repaint when their size or the theme changes.

/** Light enough for dark text in both themes. */
const PALETTE = ["#6ea3f2", "#f2a65e", "#62c4a5", "#e987a4", "#ab94ec", "#d9c455", "#62bfdc", "#9cc56a", "#e98f78",
                 "#d08fd6", "#8fa9c9", "#c7a586"];
const NEUTRAL_COLOUR = "#a3abb9";
const INK_ON_COLOUR = "#131923";

/** @param {number} row */
const colourOf = row => report.rows[row]?.counted ? PALETTE[row % PALETTE.length] : NEUTRAL_COLOUR;
/** @param {string} name of a custom property in page.css */
const themed = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const dark = new Shared(false);

function startTheme() {
    dark.watch(() => document.documentElement.dataset.theme = dark.value ? "dark" : "light");
    dark.set(darkScheme.matches);
    darkScheme.addEventListener("change", () => dark.set(darkScheme.matches));
    byId("theme").addEventListener("click", () => dark.set(!dark.value));
}

/** @typedef {CanvasRenderingContext2D} Pen */

class Surface {
    /**
     * @param {string} id
     * @param {(pen: Pen, width: number, height: number) => void} paint in CSS pixels
     * @param {(x: number, y: number) => string[]} [describe] the lines to show under the pointer
     */
    constructor(id, paint, describe) {
        this.canvas = /** @type {HTMLCanvasElement} */ (byId(id));
        this.paint = paint;
        this.pending = false;
        new ResizeObserver(() => this.repaint()).observe(this.canvas);
        dark.watch(() => this.repaint());
        if (!describe)
            return;
        this.canvas.addEventListener("pointermove", event =>
            showTip(event, event.buttons ? [] : describe(event.offsetX, event.offsetY)));
        for (const type of /** @type {const} */ (["pointerleave", "wheel"]))
            this.canvas.addEventListener(type, event => showTip(event, []), {passive: true});
    }

    repaint() {
        if (!this.pending)
            requestAnimationFrame(() => this.paintNow());
        this.pending = true;
    }

    paintNow() {
        this.pending = false;
        const {clientWidth, clientHeight} = this.canvas;
        this.canvas.width = Math.round(clientWidth * devicePixelRatio);
        this.canvas.height = Math.round(clientHeight * devicePixelRatio);
        const pen = this.canvas.getContext("2d");
        if (!pen || !clientWidth)
            return;
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.font = `11px ${themed("sans")}`;
        pen.textBaseline = "middle";
        this.paint(pen, clientWidth, clientHeight);
    }
}

/**
 * @param {Pen} pen @param {string} colour
 * @param {number} x @param {number} y @param {number} width @param {number} height
 */
function box(pen, colour, x, y, width, height, alpha = 1) {
    pen.globalAlpha = alpha;
    pen.fillStyle = colour;
    pen.fillRect(x, y, width, height);
    pen.globalAlpha = 1;
}

/**
 * Text that is cut to fit.
 * @param {Pen} pen @param {string} colour @param {string} text @param {number} x @param {number} y
 * @param {number} [room]
 * @param {CanvasTextAlign} [align]
 */
function write(pen, colour, text, x, y, room = 400, align = "left") {
    const characters = [...text.slice(0, room / 2)];
    let shown = characters.join("");
    for (let width; (width = pen.measureText(shown).width) > room && characters.length;) {
        characters.length = Math.min(characters.length - 1, Math.floor(characters.length * room / width));
        shown = `${characters.join("")}…`;
    }
    pen.fillStyle = colour;
    pen.textAlign = align;
    pen.fillText(shown, x, y);
}

/**
 * The first of 1, 2, 5, 10, 20 and so on that is large enough.
 * @param {number} least
 */
function roundStep(least) {
    const power = 10 ** Math.max(0, Math.floor(Math.log10(least)));
    return power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10);
}
