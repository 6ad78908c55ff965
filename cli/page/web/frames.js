// Frame times: a chart of their own, and a series under the timeline.

const FRAME_AXIS_WIDTH = 56;
const WORST_FRAMES = 3;

const frameLists = report.frames.map(unpackFrames);

/** @param {Frame} frame @param {PackedFrames} source */
function describeFrame(frame, source) {
    return [`Frame ${frame.number}: ${formatTime(frame.time)}`, `GPU busy ${formatTime(frame.busy)}`,
            ...source.group > 1 ? [`the slowest of ${formatCount(source.group)} frames`] : []];
}

/** @returns {Series[]} */
function frameSeries() {
    return report.frames.map((source, at) => ({
        title: "Frame time",
        subtitle: source.group > 1 ? `slowest of ${formatCount(source.group)}, ${source.name}` : source.name,
        points: frameLists[at].map(frame => ({
            start: frame.start,
            end: frame.end,
            value: frame.time,
            describe: () => describeFrame(frame, source),
        })).sort((a, b) => a.start - b.start),
        format: formatTime,
    }));
}

class FrameChart {
    constructor() {
        this.choice = /** @type {HTMLSelectElement} */ (byId("frames-source"));
        this.choice.append(...report.frames.map(source => element("option", "", source.name)));
        this.choice.hidden = report.frames.length < 2;
        this.choice.addEventListener("change", () => this.show());
        /** @type {Surface} */
        this.surface = new Surface("frames", (pen, width, height) => this.paint(pen, width, height),
                                   x => x < FRAME_AXIS_WIDTH ? [] : describeFrame(this.frameAt(x), this.source));
        this.surface.canvas.addEventListener("click", event => {
            const frame = this.frameAt(event.offsetX);
            reveal(frame.start, frame.end);
        });
        this.show();
    }

    get source() {
        return report.frames[this.choice.selectedIndex];
    }

    get frames() {
        return frameLists[this.choice.selectedIndex];
    }

    show() {
        const {count, median_ns, group} = this.source;
        const worst = [...this.frames].sort((a, b) => b.time - a.time).slice(0, WORST_FRAMES);
        byId("frames-about").textContent = `${plural(count, "frame")}, median ${formatTime(median_ns)}` +
            (group > 1 ? `; each bar is the slowest of ${formatCount(group)}` : "");
        byId("worst-frames").replaceChildren(
            element("span", "muted", "Slowest"),
            ...worst.map(frame => button(describeFrame(frame, this.source)[0], () => reveal(frame.start, frame.end))));
        this.surface.repaint();
    }

    /**
     * The slowest of those under a column of pixels.
     * @param {number} x
     */
    frameAt(x) {
        const perPixel = this.frames.length / (this.surface.canvas.clientWidth - FRAME_AXIS_WIDTH);
        const first = clamp(Math.floor((x - FRAME_AXIS_WIDTH) * perPixel), 0, this.frames.length - 1);
        return this.frames.slice(first, first + Math.ceil(perPixel)).reduce((a, b) => b.time > a.time ? b : a);
    }

    /** @param {Pen} pen @param {number} width @param {number} height */
    paint(pen, width, height) {
        const {frames} = this, floor = height - 18, muted = themed("muted");
        const most = scaleTop(frames.map(frame => frame.time));
        /** @param {number} ns */
        const yOf = ns => floor - Math.min(ns / most, 1) * (floor - 8);
        for (let ns = 0; ns <= most; ns += roundStep(most / 5)) {
            box(pen, themed("line"), FRAME_AXIS_WIDTH, Math.round(yOf(ns)), width, 1);
            write(pen, muted, formatTime(ns), FRAME_AXIS_WIDTH - 6, yOf(ns), FRAME_AXIS_WIDTH, "right");
        }
        const [neutral, accent, warning] = ["neutral", "accent", "warning"].map(themed);
        const step = Math.max((width - FRAME_AXIS_WIDTH) / frames.length, 1), barWidth = step > 4 ? step - 1 : step;
        for (let x = FRAME_AXIS_WIDTH; x < width - 0.5; x += step) {
            const frame = this.frameAt(step > 1 ? x + step / 2 : x);
            box(pen, neutral, x, yOf(frame.time), barWidth, floor - yOf(frame.time), 0.55);
            box(pen, accent, x, yOf(frame.busy), barWidth, floor - yOf(frame.busy), 0.45);
            if (frame.time > most)
                box(pen, warning, x - 1, 3, barWidth + 2, 4);
        }
        write(pen, muted, `frame ${frames[0].number}`, FRAME_AXIS_WIDTH, floor + 11);
        write(pen, muted, `frame ${frames[frames.length - 1].number}`, width, floor + 11, 200, "right");
        const legend = [[neutral, "frame time"], [accent, "GPU busy"],
                        ...frames.some(frame => frame.time > most) ? [[warning, "off the scale"]] : []];
        legend.forEach(([colour, meaning], at) => {
            const x = (width + FRAME_AXIS_WIDTH) / 2 + (at - legend.length / 2) * 84;
            box(pen, colour, x, floor + 7, 8, 8, 0.7);
            write(pen, muted, meaning, x + 12, floor + 11);
        });
    }
}
