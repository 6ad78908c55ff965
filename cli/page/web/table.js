// A sortable table with one line for each of some rows of the report. It shares the page's selection.

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(index: number) => number | string} value to sort by
 * @property {(index: number) => (Node | string)[]} cell
 * @property {boolean} [text] aligned left, and sorted upwards at first
 */

const COLLATOR = new Intl.Collator("en", {numeric: true});

class RowTable {
    /** @param {string} id @param {Column[]} columns @param {number} sortColumn */
    constructor(id, columns, sortColumn) {
        this.columns = columns;
        this.sortColumn = sortColumn;
        this.ascending = false;
        /** @type {number[]} */
        this.indexes = [];
        /** @type {Map<number, HTMLTableRowElement>} */
        this.lines = new Map();
        this.heads = columns.map((column, at) =>
            element("th", column.text ? "text" : "", button(column.title, () => this.sortBy(at))));
        this.body = element("tbody", "");
        byId(id).setAttribute("role", "grid");
        byId(id).append(element("thead", "", element("tr", "", ...this.heads)), this.body);
        selection.watch(() => this.markSelection());
    }

    /** @param {number} at */
    sortBy(at) {
        this.ascending = at === this.sortColumn ? !this.ascending : !!this.columns[at].text;
        this.sortColumn = at;
        this.show(this.indexes);
    }

    /** @param {number[]} indexes */
    show(indexes) {
        const {value} = this.columns[this.sortColumn];
        /** @param {number | string} a @param {number | string} b */
        const compare = (a, b) => typeof a === "string" ? COLLATOR.compare(a, String(b)) : a - Number(b);
        this.indexes = indexes.sort((a, b) => compare(value(a), value(b)) * (this.ascending ? 1 : -1) || a - b);
        this.heads.forEach(head => head.removeAttribute("aria-sort"));
        this.heads[this.sortColumn].setAttribute("aria-sort", this.ascending ? "ascending" : "descending");
        this.body.replaceChildren(...indexes.map(index => this.lines.get(index) ?? this.makeLine(index)));
        this.markSelection();
    }

    /** @param {number} index */
    makeLine(index) {
        const cells = this.columns.map(column => element("td", column.text ? "text" : "", ...column.cell(index)));
        cells[0].title = cells[0].textContent ?? "";
        const line = element("tr", "", ...cells);
        const toggle = () => selection.set(selection.value === index ? -1 : index);
        line.addEventListener("click", toggle);
        line.addEventListener("keydown", event => {
            if (event.key === "Enter" || event.key === " ")
                toggle();
            else if (event.key === "ArrowDown" || event.key === "ArrowUp")
                this.move(this.indexes.indexOf(index) + (event.key === "ArrowDown" ? 1 : -1));
            else
                return;
            event.preventDefault();
        });
        this.lines.set(index, line);
        return line;
    }

    /** @param {number} place */
    move(place) {
        const index = this.indexes[clamp(place, 0, this.indexes.length - 1)];
        selection.set(index);
        this.lines.get(index)?.focus();
    }

    /** The table is one stop for the Tab key. Only its own box scrolls, never the page. */
    markSelection() {
        const shown = this.indexes.includes(selection.value);
        for (const [index, line] of this.lines) {
            line.setAttribute("aria-selected", String(index === selection.value));
            line.tabIndex = index === (shown ? selection.value : this.indexes[0]) ? 0 : -1;
        }
        const line = this.lines.get(selection.value), frame = this.body.closest(".scroll");
        if (shown && line && frame) {
            const lowest = line.offsetTop + line.offsetHeight - frame.clientHeight;
            frame.scrollTop = clamp(frame.scrollTop, lowest, line.offsetTop - this.heads[0].offsetHeight);
        }
    }
}

/** @type {Column} */
const NAME_COLUMN = {
    title: "Name",
    text: true,
    value: index => `${report.rows[index].name} ${report.rows[index].variant ?? ""}`,
    cell: index => {
        const {name, variant} = report.rows[index];
        return [swatch(colourOf(index)), foreign(name), ...variant ? [" ", element("bdi", "muted", variant)] : []];
    },
};
