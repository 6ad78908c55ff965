// What cli/page/*.c writes. Times are whole nanoseconds since the timeline's start, which a double holds
// exactly for 104 days.

/**
 * @typedef {object} Figure A counter's total, or a derived metric, over one row.
 * @property {number} counter index into Report.counters
 * @property {string} value in full, since a double would round a 64-bit count
 * @property {number} commands that it covers
 * @property {number} [covered_ns] in their place, for a sampled counter
 *
 * @typedef {object} Row
 * @property {string} name
 * @property {string} [variant]
 * @property {string} [api]
 * @property {string} kind
 * @property {boolean} counted false for a container, whose time is its contents' too
 * @property {number} count of measured commands
 * @property {number} unmeasured
 * @property {number} total_ns
 * @property {number} min_ns
 * @property {number} median_ns
 * @property {number} p95_ns
 * @property {number} max_ns
 * @property {number[]} histogram counts in equal steps of log(1 + duration), from min_ns to max_ns
 * @property {Figure[]} figures
 *
 * @typedef {object} PackedLanes
 * @property {number} count of intervals in the trace
 * @property {number} shown those among them that are drawn exactly
 * @property {number} bin_ns 0 when all are shown
 * @property {number} late intervals that came too far out of order for their overlaps to be taken out of the bins
 * @property {{spans: string, bins: string}[]} lanes
 *
 * @typedef {{name: string, parent?: number, total_ns: number, count: number}} Label
 * @typedef {{name: string, count: number, group: number, median_ns: number, points: string}} PackedFrames
 * @typedef {{name: string, how: string, unit?: string, description?: string}} Counter
 * @typedef {{name: string, owner: string, unit?: string, is_rate: boolean, bin_ns: number, values: (number | null)[]}} Sampled
 * @typedef {{topic: string, text: string, start_ns?: number, end_ns?: number}} Finding
 *
 * @typedef {object} Report
 * @property {string[]} programs
 * @property {{name?: string, driver?: string, mode?: string}[]} devices
 * @property {number} command_count
 * @property {number} unmeasured_count
 * @property {number} lost_count
 * @property {number} total_ns
 * @property {number} offset_ns from the traces' first moment, which times are stated from, to the timeline's start
 * @property {number} span_ns
 * @property {Row[]} rows
 * @property {number} row_count with those that were folded
 * @property {Counter[]} counters
 * @property {{name: string, busy_ns: number, idle_ns: number, host: number}[]} queues one for each lane of commands
 * @property {string[]} hosts the process of each lane of host calls
 * @property {PackedLanes} commands keyed by row
 * @property {PackedLanes} containers keyed by row
 * @property {PackedLanes} host keyed by call
 * @property {string[]} calls
 * @property {string[]} details sizes of commands, and what host calls worked on
 * @property {Label[]} labels parents first, siblings by falling time
 * @property {PackedFrames[]} frames
 * @property {Sampled[]} sampled
 * @property {Finding[]} findings
 * @property {string[]} notes
 * @property {string[]} folds what the size limit left out
 */

/**
 * An index of -1 means none, or one that was folded. A context is a command's label, counted from 1, or a host
 * call's thread.
 * @typedef {{start: number, end: number, duration: number, key: number, context: number, detail: number}} Span
 * @typedef {{start: number, end: number, busy: number, key: number}} Bin
 * @typedef {{spans: Span[], bins: Bin[]}} Lane
 * @typedef {{number: number, start: number, end: number, time: number, busy: number}} Frame
 */

/** @type {Report} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/**
 * Reads what gs_page_pack wrote. Bit operators would cut the numbers to 32 bits.
 * @template T
 * @param {string} text
 * @param {number} width numbers to an item
 * @param {(numbers: number[], index: number) => T} make
 */
function unpack(text, width, make) {
    /** @type {T[]} */
    const items = [];
    /** @type {number[]} */
    const numbers = [];
    let value = 0, scale = 1;
    for (const character of text) {
        const digit = DIGITS.indexOf(character);
        value += (digit % 32) * scale;
        scale *= 32;
        if (digit >= 32)
            continue;
        if (numbers.push(value) === width)
            items.push(make(numbers.splice(0), items.length));
        value = 0;
        scale = 1;
    }
    return items;
}

/** @param {PackedLanes} packed @returns {Lane[]} */
function unpackLanes({lanes, bin_ns}) {
    return lanes.map(lane => {
        let start = 0;
        const spans = unpack(lane.spans, 6, ([step, length, drift, key, context, detail]) => {
            start += step;
            const duration = length + (drift % 2 ? -(drift + 1) / 2 : drift / 2);
            return {start, end: start + length, duration, key: key - 1, context, detail: detail - 1};
        });
        let index = 0;
        const bins = unpack(lane.bins, 3, ([step, busy, key]) => {
            index += step;
            return {start: index * bin_ns, end: (index + 1) * bin_ns, busy, key: key - 1};
        });
        return {spans, bins};
    });
}

/** @param {PackedFrames} packed @returns {Frame[]} */
function unpackFrames(packed) {
    return unpack(packed.points, 4, ([number, start, time, busy]) => ({number, start, end: start + time, time, busy}));
}

/**
 * The first index whose item passes a test that, once passed, stays passed.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} passes
 */
function firstWhere(items, passes) {
    let low = 0, high = items.length;
    while (low < high) {
        const middle = (low + high) >> 1;
        if (passes(items[middle]))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/**
 * A value that several parts of the page follow.
 * @template T
 */
class Shared {
    /** @param {T} value */
    constructor(value) {
        this.value = value;
        /** @type {(() => void)[]} */
        this.watchers = [];
    }

    /** @param {T} value */
    set(value) {
        this.value = value;
        this.watchers.forEach(watcher => watcher());
    }

    /** @param {() => void} watcher */
    watch(watcher) {
        this.watchers.push(watcher);
    }
}

/** The selected row's index, or -1. */
const selection = new Shared(-1);
/** The part of the timeline in view. */
const view = new Shared({start: 0, end: Math.max(report.span_ns, 1)});
