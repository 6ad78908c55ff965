// The header, findings and notes, and which cards the report has contents for.

function showHeader() {
    const title = report.programs.join(", ") || "Empty trace";
    const frameCount = report.frames.reduce((sum, source) => sum + source.count, 0);
    document.title = `${title} · gpustamp`;
    byId("title").textContent = title;
    byId("devices").textContent = byId("devices").title = report.devices.map(({name, driver, mode}) =>
        [name, driver, mode && `${mode} mode`].filter(Boolean).join(" · ")).join(";  ");
    byId("headline").append(
        term("GPU time", formatTime(report.total_ns)), term("Timeline", formatTime(report.span_ns)),
        term("Commands", formatCount(report.command_count)),
        frameCount ? term("Frames", formatCount(frameCount)) : "",
        report.unmeasured_count ? term("Unmeasured", formatCount(report.unmeasured_count), "warning") : "",
        report.lost_count ? term("Lost", formatCount(report.lost_count), "warning") : "");
}

function showFindings() {
    byId("findings").append(...report.findings.map(({topic, text, start_ns, end_ns}) =>
        element("li", "", element("span", "topic", topic.replace(/_/g, " ")), element("span", "", text),
                start_ns === undefined || end_ns === undefined ? "" : button("Show", () => reveal(start_ns, end_ns)))));
}

/**
 * Shows a card only if it has contents.
 * @param {string} name @param {unknown} contents
 */
function offer(name, contents) {
    byId(`${name}-card`).hidden = !contents;
    return !!contents;
}

function main() {
    const timed = report.commands.count + report.containers.count;
    startTheme();
    showHeader();
    byId("nothing").hidden = timed > 0;
    byId("nothing").textContent = report.row_count ? "No command could be timed. The notes below say why."
                                                   : "There are no GPU commands to report.";
    const series = [...frameSeries(), ...sampledSeries()];
    const timeline = offer("timeline", timed + report.host.count + series.length) ? new Timeline(series) : null;
    if (offer("kernels", report.rows.length))
        startKernels();
    if (offer("detail", report.rows.length))
        startDetail(timeline);
    if (offer("findings", report.findings.length))
        showFindings();
    if (offer("frames", report.frames.length))
        new FrameChart();
    if (offer("labels", report.labels.length))
        startLabels();
    if (offer("counters", report.counters.length))
        startCounters();
    offer("notes", report.notes.length + report.folds.length);
    for (const list of /** @type {const} */ (["notes", "folds"]))
        byId(list).append(...report[list].map(note => element("li", "", note)));
}

main();
