// The tree of debug labels.

/**
 * The labels around one, outermost first, ending with itself.
 * @param {number} index
 */
function labelPath(index) {
    const path = [];
    for (; index >= 0; index = report.labels[index].parent ?? -1)
        path.unshift(index);
    return path;
}

function startLabels() {
    const parents = new Set(report.labels.map(label => label.parent));
    /** @type {HTMLElement[]} */
    const nodes = [];
    report.labels.forEach((label, index) => {
        const share = label.total_ns / (report.total_ns || 1);
        const name = element("span", "clip", foreign(label.name));
        name.title = label.name;
        const line = element(parents.has(index) ? "summary" : "div", "node", name,
                             element("span", "figure muted", plural(label.count, "command")),
                             element("span", "figure", formatTime(label.total_ns)),
                             element("span", "figure", formatShare(share)), meter(share, "var(--accent)"));
        nodes[index] = parents.has(index) ? Object.assign(element("details", "", line), {open: share >= 0.1}) : line;
        (nodes[label.parent ?? -1] ?? byId("labels")).append(nodes[index]);
    });
}
