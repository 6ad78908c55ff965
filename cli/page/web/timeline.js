// The timeline: its layout, its axis, and zooming and picking by pointer and keyboard.

const AXIS_HEIGHT = 24;
const GROUP_PADDING = 5;
const GROUP_MIN_HEIGHT = 28;
const MIN_VIEW_NS = 20;
const DRAG_PIXELS = 4;

/** @typedef {{track: SpanTrack, span: Span}} Place */

/** @param {number} start @param {number} end */
function setView(start, end) {
    const all = Math.max(report.span_ns, 1), length = Math.round(Math.min(Math.max(end - start, MIN_VIEW_NS), all));
    const from = Math.round(clamp((start + end - length) / 2, 0, all - length));
    view.set({start: from, end: from + length});
}

/**
 * Zooms to a time span with some of its surroundings.
 * @param {number} start @param {number} end
 */
function reveal(start, end) {
    setView(start - (end - start) / 4, end + (end - start) / 4);
    byId("timeline-card").scrollIntoView({block: "nearest"});
    byId("timeline").focus({preventScroll: true});
}

/** @param {number} factor @param {number} [fixed] the time that stays where it is */
function zoom(factor, fixed = (view.value.start + view.value.end) / 2) {
    setView(fixed - (fixed - view.value.start) * factor, fixed + (view.value.end - fixed) * factor);
}

/** @param {number} share of the view */
function pan(share) {
    const {start, end} = view.value;
    setView(start + (end - start) * share, end + (end - start) * share);
}

/** @param {PackedLanes} packed @param {string} noun */
function describeFidelity({count, shown, bin_ns, late}, noun) {
    if (!bin_ns)
        return count ? `${plural(count, noun)}, each drawn exactly` : "";
    return `${plural(count, noun)} in bins of ${formatTime(bin_ns)}, the longest ${formatCount(shown)} exactly` +
           (late ? ` (${formatCount(late)} came far out of order, so their bins are estimates)` : "");
}

class Timeline {
    /** @param {Series[]} series */
    constructor(series) {
        let y = AXIS_HEIGHT;
        /** @type {{track: SpanTrack | SeriesTrack, y: number}[]} */
        this.strips = [];
        this.groups = makeGroups(series).map(group => {
            const top = y, needed = group.tracks.reduce((sum, track) => sum + track.height + 1, 0);
            y += GROUP_PADDING + Math.max(0, Math.floor((GROUP_MIN_HEIGHT - needed) / 2));
            for (const track of group.tracks) {
                this.strips.push({track, y});
                y += track.height + 1;
            }
            y = top + Math.max(needed, GROUP_MIN_HEIGHT) + 2 * GROUP_PADDING;
            return {...group, top, bottom: y};
        });
        this.rowTracks = this.strips.flatMap(({track}) => track instanceof SpanTrack && track.keys.rows ? [track] : []);
        /** @type {Span | undefined} */
        this.picked = undefined;
        /** @type {{from: number, to: number} | null} */
        this.brush = null;
        /** @type {Surface} */
        this.surface = new Surface("timeline", (pen, width, height) => this.paint(pen, width, height),
                                   (x, at) => this.describe(x, at));
        this.surface.canvas.style.height = `${y + 1}px`;
        this.overview = new Surface("overview", (pen, _, height) => this.paintOverview(pen, height));
        this.listenToPointer();
        this.listenToKeys();
        this.follow();
    }

    follow() {
        const {commands, containers, host} = report;
        byId("fidelity").textContent = [describeFidelity(commands, "command"),
                                        containers.bin_ns && describeFidelity(containers, "container"),
                                        host.bin_ns && describeFidelity(host, "host call")].filter(Boolean).join("; ");
        const update = () => {
            const {start, end} = view.value, step = (end - start) / 1000;
            byId("range").textContent = `${formatInstant(start, step, end)} to ${formatInstant(end, step)}`;
            this.surface.repaint();
            this.overview.repaint();
        };
        view.watch(update);
        selection.watch(update);
        selection.watch(() => this.picked?.key === selection.value || this.show(null));
        update();
    }

    /** The width of the titles. */
    get gutter() {
        return Math.round(clamp(this.surface.canvas.clientWidth * 0.14, 90, 220));
    }

    /** @returns {Scale} */
    get scale() {
        return {...view.value, pixels: Math.max(this.surface.canvas.clientWidth - this.gutter, 1)};
    }

    /** @param {number} x */
    timeAt(x) {
        const {start, end, pixels} = this.scale;
        return start + (x - this.gutter) / pixels * (end - start);
    }

    /** @param {number} x @param {number} y */
    hit(x, y) {
        const strip = this.strips.find(({track, y: top}) => y >= top && y <= top + track.height);
        const slack_ns = this.timeAt(SOLID_PIXELS) - this.timeAt(0);
        return strip && x >= this.gutter ? strip.track.hit(this.timeAt(x), slack_ns) : null;
    }

    /** @param {number} x @param {number} y */
    describe(x, y) {
        const group = x < this.gutter && this.groups.find(({top, bottom}) => y >= top && y < bottom);
        return group ? [group.title, group.subtitle] : this.hit(x, y)?.lines ?? [];
    }

    /** @param {Hit | null} hit */
    show(hit) {
        this.picked = hit?.span;
        byId("picked").replaceChildren(...(hit?.lines ?? []).flatMap((line, at) => [at ? " · " : "", foreign(line)]));
    }

    /** @param {Hit | null} hit */
    pick(hit) {
        selection.set(hit?.row ?? -1);
        this.show(hit);
    }

    /** @param {Place} place */
    goTo({track, span}) {
        this.pick(track.describe(span));
        reveal(span.start - span.duration, span.end + span.duration);
    }

    /**
     * A row's spans, or those of every row for -1, in order of time.
     * @param {number} row @returns {Place[]}
     */
    placesOf(row) {
        return this.rowTracks.flatMap(track => track.spans.filter(span => row < 0 || span.key === row)
            .map(span => ({track, span}))).sort((a, b) => a.span.start - b.span.start);
    }

    /** @param {number} row */
    longestOf(row) {
        const places = this.placesOf(row);
        return places.length ? places.reduce((a, b) => b.span.duration > a.span.duration ? b : a) : null;
    }

    /**
     * Goes to a neighbouring command of the selected row, or of any, and keeps the selection.
     * @param {1 | -1} direction
     */
    step(direction) {
        const places = this.placesOf(selection.value), {start, end} = view.value;
        const at = places.findIndex(place => place.span === this.picked);
        const inView = direction > 0 ? firstWhere(places, ({span}) => span.start >= start)
                                     : firstWhere(places, ({span}) => span.start > end) - 1;
        const place = places[at >= 0 ? at + direction : inView];
        if (!place)
            return;
        const {track, span} = place, middle = (span.start + span.end) / 2;
        const length = clamp(end - start, span.duration * 1.5, span.duration * 50);
        this.show(track.describe(span));
        setView(middle - length / 2, middle + length / 2);
    }

    listenToKeys() {
        const closer = () => zoom(0.5), farther = () => zoom(2), all = () => setView(0, report.span_ns);
        const left = () => pan(-0.2), right = () => pan(0.2);
        /** @type {Record<string, (() => void) | undefined>} */
        const actions = {w: closer, "+": closer, "=": closer, s: farther, "-": farther, 0: all, home: all, a: left,
                         arrowleft: left, d: right, arrowright: right, n: () => this.step(1), p: () => this.step(-1)};
        this.surface.canvas.addEventListener("keydown", event => {
            const action = actions[event.key.toLowerCase()];
            if (!action || event.ctrlKey || event.metaKey || event.altKey)
                return;
            action();
            event.preventDefault();
        });
        byId("zoom-in").addEventListener("click", closer);
        byId("zoom-out").addEventListener("click", farther);
        byId("zoom-all").addEventListener("click", all);
    }

    listenToPointer() {
        const {canvas} = this.surface, strip = this.overview.canvas;
        canvas.addEventListener("wheel", event => this.wheel(event), {passive: false});
        canvas.addEventListener("pointerdown", event => this.drag(event));
        canvas.addEventListener("dblclick", event => {
            const span = this.hit(event.offsetX, event.offsetY)?.span;
            if (span)
                reveal(span.start, span.end);
        });
        strip.onpointerdown = strip.onpointermove = event => {
            if (!event.buttons)
                return;
            const {start, end, pixels} = this.scale, middle = (event.offsetX - this.gutter) / pixels * report.span_ns;
            strip.setPointerCapture(event.pointerId);
            setView(middle - (end - start) / 2, middle + (end - start) / 2);
        };
    }

    /**
     * The page keeps the wheel over the titles, and once there is no farther to zoom out.
     * @param {WheelEvent} event
     */
    wheel(event) {
        const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30, {start, end, pixels} = this.scale;
        const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
        if (event.offsetX < this.gutter || (!sideways && event.deltaY > 0 && end - start >= report.span_ns))
            return;
        event.preventDefault();
        if (sideways)
            pan((event.deltaX || event.deltaY) * unit / pixels);
        else
            zoom(2 ** clamp(event.deltaY * unit / 200, -1, 1), this.timeAt(event.offsetX));
    }

    /** @param {PointerEvent} down */
    drag(down) {
        const {canvas} = this.surface, {start, end, pixels} = this.scale, from = down.offsetX;
        const pans = down.shiftKey || down.button === 1;
        if (down.button > 1)
            return;
        canvas.setPointerCapture(down.pointerId);
        canvas.onpointermove = ({offsetX}) => {
            const shift = (from - offsetX) / pixels * (end - start);
            if (pans)
                setView(start + shift, end + shift);
            else if (this.brush || Math.abs(offsetX - from) >= DRAG_PIXELS)
                this.brush = {from: Math.max(Math.min(from, offsetX), this.gutter),
                              to: Math.max(from, offsetX, this.gutter)};
            this.surface.repaint();
        };
        canvas.onpointerup = canvas.onpointercancel = ({type}) => {
            if (type === "pointerup" && this.brush)
                setView(this.timeAt(this.brush.from), this.timeAt(this.brush.to));
            else if (type === "pointerup" && !pans)
                this.pick(this.hit(from, down.offsetY));
            canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = this.brush = null;
            this.surface.repaint();
        };
    }

    /** @param {Pen} pen @param {number} width @param {number} height */
    paint(pen, width, height) {
        const {gutter, scale} = this;
        for (const {title, subtitle, top} of this.groups) {
            box(pen, themed("line"), 0, top, width, 1);
            write(pen, themed("ink"), title, 0, top + 13, gutter - 10);
            write(pen, themed("muted"), subtitle, 0, top + 27, gutter - 10);
        }
        box(pen, themed("line"), 0, height - 1, width, 1);
        pen.translate(gutter, 0);
        this.paintAxis(pen, scale, height);
        for (const {track, y} of this.strips) {
            pen.translate(0, y);
            track.paint(pen, scale);
            this.outlinePicked(pen, scale, track);
            pen.translate(0, -y);
        }
        if (this.brush) {
            const {from, to} = this.brush, length = formatTime(this.timeAt(to) - this.timeAt(from));
            box(pen, themed("accent"), from - gutter, AXIS_HEIGHT, to - from, height, 0.2);
            box(pen, themed("card"), (from + to) / 2 - gutter - 32, 2, 64, AXIS_HEIGHT - 3);
            write(pen, themed("accent"), length, (from + to) / 2 - gutter, AXIS_HEIGHT / 2 + 2, 64, "center");
        }
    }

    /** @param {Pen} pen @param {Scale} scale @param {SpanTrack | SeriesTrack} track */
    outlinePicked(pen, scale, track) {
        const span = this.picked;
        if (!span || span.end < scale.start || !(track instanceof SpanTrack) ||
            !track.spansIn(span.start, span.start).includes(span))
            return;
        const left = Math.max(xOf(scale, span.start), 0);
        pen.strokeStyle = themed("ink");
        pen.lineWidth = 1.5;
        pen.strokeRect(left, 0, Math.min(xOf(scale, span.end), scale.pixels + 2) - left, track.height);
    }

    /** @param {Pen} pen @param {Scale} scale @param {number} height */
    paintAxis(pen, scale, height) {
        const step = roundStep((scale.end - scale.start) / scale.pixels * 115);
        const first = Math.ceil((report.offset_ns + scale.start) / step) * step - report.offset_ns;
        for (let tick = 0; tick * step <= scale.end - first; tick++) {
            const ns = first + tick * step, x = Math.round(xOf(scale, ns));
            box(pen, themed("line"), x, 8, 1, height);
            if (x < scale.pixels - 50)
                write(pen, themed("muted"), formatInstant(ns, step, scale.end), x + 4, AXIS_HEIGHT / 2 + 2);
        }
    }

    /**
     * The whole trace, with the part in view marked.
     * @param {Pen} pen @param {number} height
     */
    paintOverview(pen, height) {
        const scale = {...this.scale, start: 0, end: Math.max(report.span_ns, 1)};
        if (this.outline?.scale.pixels !== scale.pixels) {
            const outline = this.outline = new Columns(scale, -1), share = 1 / report.queues.length;
            for (const track of this.rowTracks.filter(({keys}) => keys === ROW_KEYS)) {
                track.bins.forEach(bin => outline.add(bin, share * bin.busy / (bin.end - bin.start)));
                if (!report.commands.bin_ns)
                    track.spans.forEach(span => outline.add(span, share));
            }
        }
        write(pen, themed("muted"), "Whole trace", 0, height / 2, this.gutter - 10);
        pen.translate(this.gutter, 0);
        box(pen, themed("wash"), 0, 0, scale.pixels, height);
        const neutral = themed("neutral");
        this.outline.paint(pen, () => `${neutral}90`, height);
        const left = xOf(scale, view.value.start), width = Math.max(xOf(scale, view.value.end) - left, 2);
        if (width < scale.pixels)
            box(pen, themed("accent"), left, 0, width, height, 0.25);
        for (const x of [left, left + width - 1.5])
            box(pen, themed("accent"), x, 0, 1.5, height);
    }
}
