// Sampled counters, as series under the timeline.

const PREFIXES = ["", "k", "M", "G", "T", "P"];

/** @param {Sampled} counter @returns {(value: number) => string} */
function sampledFormat({unit, is_rate}) {
    if (unit === "percent")
        return value => formatShare(value / 100);
    // Nanoseconds a second are a share of the time, which passes 100% on several cores.
    if (unit === "nanoseconds" && is_rate)
        return value => formatShare(value / 1e9);
    const suffix = `${unit && unit !== "count" ? ` ${unit.replace(/_/g, " ")}` : ""}${is_rate ? "/s" : ""}`;
    return value => {
        const step = clamp(Math.floor(Math.log10(Math.abs(value) || 1) / 3), 0, PREFIXES.length - 1);
        return `${Number((value / 1000 ** step).toPrecision(3))}${PREFIXES[step]}${suffix}`;
    };
}

/** @returns {Series[]} */
function sampledSeries() {
    return report.sampled.map(counter => {
        const format = sampledFormat(counter);
        return {
            title: counter.name,
            subtitle: `sampled: ${counter.owner}`,
            points: counter.values.flatMap((value, at) => value === null ? [] : [{
                start: at * counter.bin_ns,
                end: (at + 1) * counter.bin_ns,
                value,
                describe: () => [`${counter.name}: ${format(value)}`, `sampled: ${counter.owner}`],
            }]),
            format,
        };
    }).filter(series => series.points.length);
}

/**
 * How much of a row a figure stands for.
 * @param {Figure} figure @param {Row} row
 */
function coverageOf(figure, row) {
    const share = figure.covered_ns === undefined ? figure.commands / (row.count + row.unmeasured)
                                                  : Math.min(figure.covered_ns / row.total_ns, 1);
    return {share, text: figure.covered_ns === undefined
        ? `${formatCount(figure.commands)} of ${formatCount(row.count + row.unmeasured)}` : `${formatShare(share)} of its time`};
}
