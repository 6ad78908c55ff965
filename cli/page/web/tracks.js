// The horizontal strips of the timeline. Each paints itself and says what lies at a time.

const MAX_OVERLAP = 4;
const MAX_LABEL_DEPTH = 4;
/** Narrower spans are merged into columns of one pixel. */
const SOLID_PIXELS = 2;
const DIMMED = 0.2;

/**
 * @typedef {{start: number, end: number, pixels: number}} Scale The times at x = 0 and x = pixels.
 *
 * @typedef {object} Keys What the keys of some spans stand for.
 * @property {(key: number) => string} name
 * @property {(key: number) => string} colour
 * @property {(context: number) => string} context
 * @property {boolean} [quiet] their colours are close to the background
 * @property {boolean} [rows] they are rows, so they can be selected
 *
 * @typedef {object} Series Values over time, drawn under the queues.
 * @property {string} title
 * @property {string} subtitle
 * @property {{start: number, end: number, value: number, describe: () => string[]}[]} points by start
 * @property {(value: number) => string} format
 *
 * @typedef {{lines: string[], row: number, span?: Span}} Hit
 * @typedef {{title: string, subtitle: string, tracks: (SpanTrack | SeriesTrack)[]}} Group
 */

/** @type {Keys} */
const ROW_KEYS = {
    name: key => report.rows[key]?.name ?? "(folded row)",
    colour: colourOf,
    context: label => labelPath(label - 1).map(LABEL_KEYS.name).join(" › "),
    rows: true,
};
/** @type {Keys} */
const CONTAINER_KEYS = {...ROW_KEYS, colour: () => dark.value ? "#454e5f" : "#d0d5de", quiet: true};
/** @type {Keys} */
const LABEL_KEYS = {
    name: key => report.labels[key].name,
    colour: key => (dark.value ? ["#2d3d5f", "#384b75"] : ["#d5dff3", "#c2d0ec"])[key % 2],
    context: () => "a run of commands with this label",
    quiet: true,
};
/** Waiting for the device recedes, so that what keeps the device waiting stands out. */
const CALL_WAITS = report.calls.map(call => /wait|finish|acquire|present/i.test(call));
/** @type {Keys} */
const CALL_KEYS = {
    name: key => report.calls[key] ?? "(folded call)",
    colour: key => (dark.value ? ["#86602f", "#454e5f"] : ["#ecc99b", "#c5cbd6"])[Number(!!CALL_WAITS[key])],
    context: thread => `thread ${thread}`,
    quiet: true,
};

/** @param {Scale} scale @param {number} ns */
const xOf = (scale, ns) => (ns - scale.start) / (scale.end - scale.start) * scale.pixels;

/**
 * The top of a chart: its largest value, unless a few outliers would flatten the rest. Zeros have no say, or
 * every rise of a rare counter would be an outlier.
 * @param {number[]} values
 */
function scaleTop(values) {
    const sorted = Float64Array.from(values).filter(value => value > 0).sort();
    return Math.min(sorted[sorted.length - 1], 2.5 * sorted[Math.floor(sorted.length * 0.95)]) || 1;
}

/** What is too narrow to draw by itself: for each pixel, how much of it is busy and mostly with what. */
class Columns {
    /** @param {Scale} scale @param {number} selected a key, or -1 */
    constructor(scale, selected) {
        this.scale = scale;
        this.selected = selected;
        this.busy = new Float64Array(scale.pixels);
        this.chosen = new Float64Array(scale.pixels);
        this.lead = new Float64Array(scale.pixels);
        this.keys = new Int32Array(scale.pixels);
    }

    /** @param {{start: number, end: number, key: number}} item @param {number} share of it that is busy */
    add({start, end, key}, share) {
        const left = Math.max(xOf(this.scale, start), 0);
        const right = Math.min(Math.max(xOf(this.scale, end), left + 1e-6), this.scale.pixels);
        for (let x = Math.floor(left); x < right; x++) {
            const weight = (Math.min(right, x + 1) - Math.max(left, x)) * share;
            this.busy[x] += weight;
            if (key === this.selected)
                this.chosen[x] += weight;
            // A weighted majority vote.
            this.lead[x] += key === this.keys[x] ? weight : -weight;
            if (this.lead[x] < 0) {
                this.lead[x] = -this.lead[x];
                this.keys[x] = key;
            }
        }
    }

    /** @param {Pen} pen @param {(key: number) => string} colour @param {number} height */
    paint(pen, colour, height) {
        /** @param {number} key @param {number} x @param {number} share @param {number} alpha */
        const column = (key, x, share, alpha) => {
            const rise = clamp(share * height, 2, height);
            box(pen, colour(key), x, height - rise, 1, rise, alpha);
        };
        this.busy.forEach((share, x) => {
            if (share)
                column(this.keys[x], x, share, this.selected < 0 ? 1 : DIMMED);
            if (this.selected >= 0 && this.chosen[x])
                column(this.selected, x, Math.max(this.chosen[x], 0.2), 1);
        });
    }
}

class SpanTrack {
    /** @param {Keys} keys @param {number} height @param {Bin[]} [bins] */
    constructor(keys, height, bins = []) {
        this.keys = keys;
        this.height = height;
        this.bins = bins;
        /**
         * By start.
         * @type {Span[]}
         */
        this.spans = [];
        /**
         * The latest end up to each span, since spans may overlap.
         * @type {number[]}
         */
        this.reach = [];
    }

    get end() {
        return this.reach[this.reach.length - 1] ?? 0;
    }

    /** @param {Span} span */
    add(span) {
        this.reach.push(Math.max(this.end, span.end));
        this.spans.push(span);
    }

    /** @param {number} start @param {number} end */
    spansIn(start, end) {
        return this.spans.slice(firstWhere(this.reach, reach => reach >= start),
                                firstWhere(this.spans, span => span.start > end)).filter(span => span.end >= start);
    }

    /** @param {number} start @param {number} end */
    binsIn(start, end) {
        return this.bins.slice(firstWhere(this.bins, bin => bin.end > start),
                               firstWhere(this.bins, bin => bin.start > end));
    }

    /** @param {Pen} pen @param {Scale} scale */
    paint(pen, scale) {
        const selected = this.keys.rows ? selection.value : -1, columns = new Columns(scale, selected);
        const solid = [], solidNs = (scale.end - scale.start) / scale.pixels * SOLID_PIXELS;
        // Bins that are wide enough to pass for commands are paler, and every span that was kept shows on them.
        const wideBins = this.bins.length && this.bins[0].end - this.bins[0].start > solidNs * 2;
        for (const bin of this.binsIn(scale.start, scale.end))
            columns.add(bin, bin.busy / (bin.end - bin.start));
        for (const span of this.spansIn(scale.start, scale.end)) {
            if (wideBins || span.end - span.start >= solidNs)
                solid.push(span);
            else if (!this.bins.length)
                columns.add(span, 1);
        }
        columns.paint(pen, key => this.keys.colour(key) + (wideBins ? "70" : ""), this.height);
        const muted = themed("muted"), ink = this.keys.quiet ? themed("ink") : INK_ON_COLOUR;
        for (const span of solid) {
            const left = Math.max(xOf(scale, span.start), 0);
            const width = Math.max(Math.min(xOf(scale, span.end), scale.pixels) - left, 1);
            const dimmed = selected >= 0 && span.key !== selected;
            box(pen, this.keys.colour(span.key), left, 0, width > 4 ? width - 0.75 : width, this.height,
                dimmed ? DIMMED : 1);
            if (width > 34)
                write(pen, dimmed ? muted : ink, this.keys.name(span.key), left + 4, this.height / 2 + 0.5, width - 8);
        }
    }

    /** @param {Span} span @returns {Hit} */
    describe(span) {
        const row = this.keys.rows ? span.key : -1;
        const time = `${formatTime(span.duration)} (${formatCount(span.duration)} ns)`;
        const lines = [this.keys.name(span.key), `${time} at ${formatInstant(span.start, 1)}`,
                       report.rows[row]?.variant, report.details[span.detail],
                       this.keys.context(span.context)];
        return {span, row, lines: /** @type {string[]} */ (lines.filter(Boolean))};
    }

    /** @param {number} ns @param {number} slack_ns @returns {Hit | null} */
    hit(ns, slack_ns) {
        const [bin] = this.binsIn(ns - slack_ns / 2, ns + slack_ns / 2).sort((a, b) => b.busy - a.busy);
        // Among bins, only a span that is wide enough to be drawn can be pointed at.
        const under = this.spansIn(ns, ns).filter(span => !bin || span.end - span.start >= slack_ns);
        const near = under.length || bin ? under : this.spansIn(ns - slack_ns, ns + slack_ns);
        if (near.length)
            return this.describe(near.reduce((a, b) => b.duration > a.duration ? b : a));
        if (!bin)
            return null;
        const length = bin.end - bin.start, start = formatInstant(bin.start, length);
        return {
            row: this.keys.rows ? bin.key : -1,
            lines: [`Mostly ${this.keys.name(bin.key)}`,
                    `${formatShare(bin.busy / length)} busy in a bin of ${formatTime(length)} at ${start}`],
        };
    }
}

class SeriesTrack {
    /** @param {Series} series */
    constructor(series) {
        this.series = series;
        this.height = 32;
        this.top = scaleTop(series.points.map(point => point.value));
    }

    /** @param {Pen} pen @param {Scale} scale */
    paint(pen, scale) {
        const peaks = new Float64Array(scale.pixels), accent = themed("accent"), warning = themed("warning");
        for (const {start, end, value} of this.series.points) {
            const left = Math.floor(xOf(scale, start)), right = Math.floor(xOf(scale, end));
            const last = Math.min(right - left > 6 ? right - 2 : Math.max(left, right - 1), scale.pixels - 1);
            for (let x = Math.max(left, 0); x <= last; x++)
                peaks[x] = Math.max(peaks[x], value);
        }
        peaks.forEach((value, x) => {
            const rise = Math.min(value / this.top, 1) * this.height;
            box(pen, accent, x, this.height - rise, 1, rise, 0.22);
            box(pen, value > this.top ? warning : accent, x, this.height - rise, 1, Math.min(rise, 1.5));
        });
    }

    /** @param {number} ns @param {number} slack_ns @returns {Hit | null} */
    hit(ns, slack_ns) {
        const near = this.series.points.filter(point => point.start <= ns + slack_ns && point.end >= ns - slack_ns);
        return near.length ? {row: -1, lines: near.reduce((a, b) => b.value > a.value ? b : a).describe()} : null;
    }
}

/**
 * Puts each span on the first track that is free for it.
 * @param {Lane} lane @param {Keys} keys @param {number} height
 */
function stack({spans, bins}, keys, height) {
    const tracks = spans.length || bins.length ? [new SpanTrack(keys, height, bins)] : [];
    for (const span of spans) {
        // Clock calibration can make neighbours overlap by a hair.
        const free = tracks.find(track => track.end <= span.start + (span.end - span.start) / 100);
        if (!free && tracks.length < MAX_OVERLAP)
            tracks.push(new SpanTrack(keys, height));
        (free ?? tracks[tracks.length - 1]).add(span);
    }
    return tracks;
}

/**
 * One track for each depth, where a label lasts as long as consecutive commands have it.
 * @param {Span[]} commands
 */
function labelTracks(commands) {
    const paths = report.labels.map((_, index) => labelPath(index).slice(0, MAX_LABEL_DEPTH));
    /** @type {Span[][]} */
    const levels = [];
    /** @type {Span[]} */
    let open = [];
    for (const {start, end, context} of commands) {
        open = (paths[context - 1] ?? []).map((key, depth) => {
            const span = open[depth]?.key === key ? open[depth]
                                                  : {start, end, duration: 0, key, context: 0, detail: -1};
            if (span !== open[depth])
                (levels[depth] ??= []).push(span);
            span.end = Math.max(span.end, end);
            span.duration = span.end - span.start;
            return span;
        });
    }
    return levels.map(spans => {
        const track = new SpanTrack(LABEL_KEYS, 15);
        spans.forEach(span => track.add(span));
        return track;
    });
}

/**
 * Each process's host calls follow its queues.
 * @param {Series[]} series @returns {Group[]}
 */
function makeGroups(series) {
    const [commands, containers, calls] = [report.commands, report.containers, report.host].map(unpackLanes);
    const height = report.queues.length > 4 ? 22 : 44;
    const queues = report.queues.map(({name, busy_ns, idle_ns}, at) => ({
        title: name,
        subtitle: `${formatShare(busy_ns / (busy_ns + idle_ns || 1))} busy, ${formatTime(idle_ns)} idle`,
        tracks: [...report.commands.bin_ns ? [] : labelTracks(commands[at].spans),
                 ...stack(containers[at], CONTAINER_KEYS, 15), ...stack(commands[at], ROW_KEYS, height)],
    }));
    const lanes = report.hosts.flatMap((subtitle, host) => [
        ...queues.filter((_, at) => report.queues[at].host === host),
        {title: "Host calls", subtitle, tracks: stack(calls[host], CALL_KEYS, 18)},
    ]);
    const charts = series.map(one => {
        const track = new SeriesTrack(one);
        return {title: `${one.title}, 0 to ${one.format(track.top)}`, subtitle: one.subtitle, tracks: [track]};
    });
    return [...lanes, ...charts].filter(group => group.tracks.length);
}
