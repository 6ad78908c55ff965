// One counter at a time, across the kernels that have it.

function startCounters() {
    const choice = /** @type {HTMLSelectElement} */ (byId("counter"));
    /** @param {number} index */
    const find = index => report.rows[index].figures.find(figure => figure.counter === choice.selectedIndex);
    /** @param {number} index */
    const figureOf = index => /** @type {Figure} */ (find(index));
    /** @param {number} index */
    const valueOf = index => Number(figureOf(index).value) || 0;
    /** @param {number} index */
    const each = index => valueOf(index) / figureOf(index).commands;
    const isSum = () => report.counters[choice.selectedIndex].how === "sum";
    let largest = 0;

    const table = new RowTable("counters", [
        NAME_COLUMN,
        {
            title: "Value",
            value: valueOf,
            cell: i => [formatFigure(figureOf(i).value), meter(valueOf(i) / (largest || 1), colourOf(i))],
        },
        {title: "Per command", value: i => isSum() ? each(i) : 0, cell: i => [isSum() ? formatRatio(each(i)) : "–"]},
        {
            title: "Covers",
            value: i => coverageOf(figureOf(i), report.rows[i]).share,
            cell: i => [coverageOf(figureOf(i), report.rows[i]).text],
        },
    ], 1);
    const show = () => {
        const {how, unit, description} = report.counters[choice.selectedIndex];
        const indexes = [...report.rows.keys()].filter(find);
        byId("counter-about").textContent = [description?.replace(/\.$/, ""), unit, how].filter(Boolean).join(" · ");
        largest = Math.max(...indexes.map(valueOf));
        table.lines.clear();
        table.show(indexes);
    };
    choice.append(...report.counters.map(counter => element("option", "", counter.name)));
    choice.addEventListener("change", show);
    show();
}
