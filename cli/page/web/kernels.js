// The kernel table, and the selected kernel's durations.

const SVG = "http://www.w3.org/2000/svg";

/** @param {Row} row */
const shareOf = row => row.counted && report.total_ns ? row.total_ns / report.total_ns : 0;
/** @param {Row} row */
const meanOf = row => row.count ? row.total_ns / row.count : 0;
/** @param {Row} row */
const kindOf = row => row.kind.replace("_", " ");

/**
 * Square roots keep a lone outlier visible beside a tall peak.
 * @param {number[]} counts
 */
function barHeights(counts) {
    const most = Math.max(...counts);
    return counts.map(count => count && Math.max(Math.sqrt(count / most), 0.03));
}

/** @param {number} index */
function sparkline(index) {
    const heights = barHeights(report.rows[index].histogram);
    const chart = document.createElementNS(SVG, "svg"), path = document.createElementNS(SVG, "path");
    const slots = Math.max(heights.length, 16);
    chart.setAttribute("viewBox", `${(heights.length - slots) / 2} -1 ${slots} 1`);
    chart.setAttribute("preserveAspectRatio", "none");
    path.setAttribute("d", `M0 0${heights.map(height => `V${-height.toFixed(2)}h1`).join("")}V0`);
    path.setAttribute("fill", colourOf(index));
    chart.append(path);
    return chart;
}

/** @param {string} title @param {(row: Row) => number} time @returns {Column} */
function timeColumn(title, time) {
    return {
        title,
        value: index => time(report.rows[index]),
        cell: index => [report.rows[index].count ? formatTime(time(report.rows[index])) : "–"],
    };
}

/** @returns {Column[]} */
function kernelColumns() {
    const {rows} = report;
    return [
        NAME_COLUMN,
        {title: "Kind", text: true, value: i => rows[i].kind, cell: i => [element("span", "muted", kindOf(rows[i]))]},
        {
            title: "Share",
            value: i => rows[i].counted ? rows[i].total_ns : -1,
            cell: i => rows[i].counted ? [formatShare(shareOf(rows[i])), meter(shareOf(rows[i]), colourOf(i))]
                                       : [element("span", "muted", "container")],
        },
        timeColumn("Total", row => row.total_ns),
        {
            title: "Count",
            value: i => rows[i].count + rows[i].unmeasured,
            cell: i => [formatCount(rows[i].count + rows[i].unmeasured)],
        },
        timeColumn("Median", row => row.median_ns),
        timeColumn("p95", row => row.p95_ns),
        timeColumn("Max", row => row.max_ns),
        {title: "Spread", value: i => rows[i].p95_ns / (rows[i].median_ns || 1), cell: i => [sparkline(i)]},
    ];
}

function startKernels() {
    const table = new RowTable("kernels", kernelColumns(), 2);
    const search = /** @type {HTMLInputElement} */ (byId("search"));
    const texts = report.rows.map(row => [row.name, row.variant, kindOf(row)].join(" ").toLowerCase());
    const filter = () => {
        const words = search.value.toLowerCase().split(/\s+/);
        const found = [...texts.keys()].filter(index => words.every(word => texts[index].includes(word)));
        const share = found.reduce((sum, index) => sum + shareOf(report.rows[index]), 0);
        byId("matches").textContent = found.length === report.row_count ? plural(found.length, "row") :
            `${formatCount(found.length)} of ${plural(report.row_count, "row")}, ${formatShare(share)} of GPU time`;
        table.show(found);
    };
    search.addEventListener("input", filter);
    document.addEventListener("keydown", event => {
        if (event.key === "Escape")
            selection.set(-1);
        if (event.key === "/" && event.target !== search) {
            search.focus();
            event.preventDefault();
        }
    });
    filter();
}

/** With nothing selected, the panel shows the costliest row. */
const detailedRow = () => Math.max(selection.value, 0);

/** @param {Pen} pen @param {number} width @param {number} height */
function paintHistogram(pen, width, height) {
    const row = report.rows[detailedRow()], floor = height - 18, top = 16, muted = themed("muted");
    if (!row.count)
        return;
    const step = width / row.histogram.length, barWidth = row.histogram.length > 1 ? step - 1 : 40;
    barHeights(row.histogram).forEach((share, at) => {
        const rise = share * (floor - top);
        box(pen, colourOf(detailedRow()), (at + 0.5) * step - barWidth / 2, floor - rise, barWidth, rise);
    });
    box(pen, themed("line"), 0, floor, width, 1);
    write(pen, muted, formatTime(row.min_ns), 0, floor + 11);
    write(pen, muted, formatTime(row.max_ns), width, floor + 11, 100, "right");
    if (row.min_ns === row.max_ns)
        return;
    write(pen, muted, "log scale", width / 2, floor + 11, 100, "center");
    const low = Math.log1p(row.min_ns);
    const x = (Math.log1p(row.median_ns) - low) / (Math.log1p(row.max_ns) - low) * (width - 1);
    box(pen, themed("ink"), x, top - 3, 1, floor - top + 3, 0.6);
    write(pen, muted, "median", clamp(x, 20, width - 20), 6, 100, "center");
}

/** @param {number} x */
function describeBar(x) {
    const {histogram, min_ns, max_ns} = report.rows[detailedRow()];
    const at = Math.floor(x / byId("histogram").clientWidth * histogram.length), low = Math.log1p(min_ns);
    /** @param {number} edge */
    const time = edge => formatTime(Math.expm1(low + (Math.log1p(max_ns) - low) * edge / histogram.length));
    return at in histogram ? [plural(histogram[at], "command"), `about ${time(at)} to ${time(at + 1)}`] : [];
}

function showDetail() {
    const index = detailedRow(), row = report.rows[index];
    const about = [row.variant, row.api, kindOf(row), `${formatCount(row.count)} measured`,
                   row.unmeasured && `${formatCount(row.unmeasured)} unmeasured`];
    const times = {Min: row.min_ns, Median: row.median_ns, Mean: meanOf(row), p95: row.p95_ns, Max: row.max_ns,
                   Total: row.total_ns};
    byId("detail-name").replaceChildren(swatch(colourOf(index)), foreign(row.name));
    byId("detail-about").textContent = about.filter(Boolean).join(" · ");
    byId("histogram").hidden = byId("detail-times").hidden = !row.count;
    byId("histogram").setAttribute("aria-label", `Histogram of the durations of ${row.name}`);
    byId("detail-times").replaceChildren(...Object.entries(times).map(([name, ns]) => term(name, formatTime(ns))));
    byId("detail-counters").replaceChildren(...row.figures.map(figure => {
        const {name, how} = report.counters[figure.counter], covered = coverageOf(figure, row);
        const coverage = covered.share < 1 ? ` over ${covered.text}` : "";
        return term(`${name} (${how}${coverage})`, formatFigure(figure.value));
    }));
}

/** @param {Timeline | null} timeline */
function startDetail(timeline) {
    const histogram = new Surface("histogram", paintHistogram, describeBar);
    const update = () => {
        showDetail();
        histogram.repaint();
        // Where commands were binned, the row's longest may not be among those kept.
        const longest = timeline?.longestOf(detailedRow());
        byId("longest").hidden = longest?.span.duration !== report.rows[detailedRow()].max_ns;
        byId("longest").onclick = () => longest && timeline?.goTo(longest);
    };
    selection.watch(update);
    update();
}
