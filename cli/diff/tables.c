/* The comparison for people: the same cells for a terminal and as Markdown. */
#include <ctype.h>

#include "cli/diff/writers.h"

enum column {
    NAME,
    VARIANT,
    SHARE,
    CALLS,
    BEFORE,
    AFTER,
    CHANGE,
    INTERVAL,
    VERDICT,
    REMARKS,
    COLUMNS
};

static const struct gs_column columns[COLUMNS] = {
    {"kernel", true, 0},  {"variant", true, 3}, {"share", false, 5},  {"calls", false, 6},
    {"before", false, 4}, {"after", false, 2},  {"change", false, 0}, {"95% interval", false, 0},
    {"verdict", true, 0}, {"remarks", true, 1}};

/* Appends foreign bytes in a format's way. */
typedef void quoter(struct gs_buffer *out, const struct gs_text *text);

static bool is_shown(const struct gs_comparison *comparison, const struct gs_pair *pair)
{
    return comparison->shows_all || pair->verdict != GS_SMALL || gs_pair_code_changed(pair);
}

static bool calls_changed(const struct gs_pair *pair)
{
    return gs_pair_is_comparable(pair) && gs_whole(pair->calls[GS_BEFORE]) != gs_whole(pair->calls[GS_AFTER]);
}

static void remark(struct gs_buffer *out, size_t start, bool applies, const char *words)
{
    if (applies)
        gs_buffer_printf(out, "%s%s", out->length > start ? ", " : "", words);
}

static void write_remarks(struct gs_buffer *out, const struct gs_pair *pair, quoter *quote)
{
    const struct gs_kernel *before = pair->kernels[GS_BEFORE], *after = pair->kernels[GS_AFTER];
    bool is_total = !before && !after;
    size_t start = out->length;
    remark(out, start, gs_pair_code_changed(pair), "code changed");
    remark(out, start, pair->sizes_changed, "sizes changed");
    remark(out, start, is_total || pair->basis == GS_PER_RUN, "per run");
    remark(out, start, is_total && pair->basis == GS_PER_CALL && calls_changed(pair),
           "at the calls of before");
    remark(out, start, pair->measure == GS_MEAN, "slowest calls included");
    remark(out, start,
           pair->verdict != GS_UNTIMED && ((before && before->unmeasured) || (after && after->unmeasured)),
           "some unmeasured");
    if (gs_pair_former_name(pair)) {
        remark(out, start, true, "was ");
        quote(out, gs_pair_former_name(pair));
    }
}

static void write_calls(struct gs_buffer *out, const struct gs_pair *pair)
{
    if (calls_changed(pair)) {
        gs_buffer_decimal(out, gs_whole(pair->calls[GS_BEFORE]));
        gs_buffer_puts(out, " to ");
    }
    gs_buffer_decimal(out, gs_whole(pair->calls[pair->calls[GS_AFTER] > 0 ? GS_AFTER : GS_BEFORE]));
}

static void write_cell(struct gs_buffer *out, const struct gs_comparison *comparison,
                       const struct gs_pair *pair, enum column column, quoter *quote)
{
    const struct gs_kernel *kernel = gs_pair_kernel(pair);
    size_t side = column == AFTER ? GS_AFTER : GS_BEFORE;
    if (column == NAME && !kernel) {
        gs_buffer_puts(out, "total");
    } else if ((column == NAME || column == VARIANT) && kernel) {
        quote(out, column == NAME ? kernel->name : kernel->variant);
    } else if (column == SHARE) {
        gs_print_share(out, gs_pair_share(comparison, pair, GS_MEAN));
    } else if (column == CALLS) {
        write_calls(out, pair);
    } else if ((column == BEFORE || column == AFTER) && gs_pair_shown_ns(pair, side) >= 0) {
        gs_print_time(out, gs_whole(gs_pair_shown_ns(pair, side)));
    } else if (column == CHANGE && gs_pair_is_comparable(pair)) {
        gs_print_change(out, pair->shift.after - pair->shift.before);
    } else if (column == INTERVAL && pair->shift.has_interval) {
        gs_print_change(out, pair->shift.low);
        gs_buffer_puts(out, " to ");
        gs_print_change(out, pair->shift.high);
    } else if (column == VERDICT) {
        gs_buffer_puts(out, gs_verdict_name(pair->verdict));
    } else if (column == REMARKS) {
        write_remarks(out, pair, quote);
    }
}

/* Each line starts with `lead`. */
static void write_sides(struct gs_buffer *out, const struct gs_comparison *comparison, const char *lead,
                        quoter *quote)
{
    for (size_t i = 0; i < GS_SIDES; i++) {
        const struct gs_side *side = &comparison->sides[i];
        struct gs_text path = gs_text_view(side->path, strlen(side->path));
        gs_buffer_printf(out, "%s%s: ", lead, gs_side_names[i]);
        quote(out, &path);
        gs_buffer_printf(out, ", %zu run%s\n", side->runs.count, gs_plural(side->runs.count));
    }
}

static void write_notes(struct gs_buffer *out, const struct gs_comparison *comparison, const char *lead,
                        quoter *quote)
{
    size_t hidden = 0;
    GS_EACH (pair, &comparison->pairs, const struct gs_pair)
        hidden += !is_shown(comparison, pair);
    if (hidden) {
        gs_buffer_printf(out, "%snote: %zu kernel%s under ", lead, hidden, gs_plural(hidden));
        gs_print_share(out, comparison->least_share);
        gs_buffer_puts(out, " of the time, judged only in the total; --all lists every kernel\n");
    }
    GS_EACH (note, &comparison->notes, const struct gs_note) {
        gs_buffer_printf(out, "%s%s: %s%s", lead, note->is_obstacle ? "problem" : "note",
                         note->message->bytes, note->detail ? ": " : "");
        quote(out, note->detail);
        gs_buffer_puts(out, "\n");
    }
}

static void write_conclusion(struct gs_buffer *out, const struct gs_comparison *comparison)
{
    static const char *const words[] = {[GS_PASSED] = "PASS",
                                        [GS_FAILED] = "FAIL",
                                        [GS_INCONCLUSIVE] = "INCONCLUSIVE",
                                        [GS_INCOMPARABLE] = "NOT COMPARABLE"};
    gs_buffer_printf(out, "%s: %s", comparison->gates ? words[comparison->outcome] : "result",
                     comparison->conclusion.bytes);
}

/* The table makes cells safe as it prints them. */
static void quote_raw(struct gs_buffer *out, const struct gs_text *text)
{
    if (text)
        gs_buffer_append(out, text->bytes, text->length);
}

/* A column that no row fills is left out. */
static void find_used_columns(const struct gs_comparison *comparison, bool used[COLUMNS])
{
    for (enum column column = NAME; column < COLUMNS; column++)
        used[column] = column != VARIANT && (column != INTERVAL || comparison->total.shift.has_interval);
    GS_EACH (pair, &comparison->pairs, const struct gs_pair)
        used[VARIANT] |= is_shown(comparison, pair) && gs_pair_kernel(pair)->variant;
}

static void add_row(struct gs_table *table, const struct gs_comparison *comparison,
                    const struct gs_pair *pair, const bool used[COLUMNS])
{
    static const enum gs_style styles[GS_SMALL + 1] = {
        [GS_REGRESSED] = GS_RED, [GS_SLOWER] = GS_YELLOW, [GS_FASTER] = GS_GREEN, [GS_SMALL] = GS_FAINT};
    for (enum column column = NAME; column < COLUMNS; column++) {
        if (!used[column])
            continue;
        write_cell(&table->text, comparison, pair, column, quote_raw);
        gs_table_end_cell(table, column == CHANGE || column == VERDICT ? styles[pair->verdict] : GS_PLAIN);
    }
}

void gs_diff_write_text(struct gs_buffer *out, const struct gs_comparison *comparison,
                        struct gs_terminal terminal)
{
    struct gs_table table = {0};
    bool used[COLUMNS];
    find_used_columns(comparison, used);
    for (enum column column = NAME; column < COLUMNS; column++)
        gs_table_add_columns(&table, &columns[column], used[column]);
    GS_EACH (pair, &comparison->pairs, const struct gs_pair) {
        if (is_shown(comparison, pair))
            add_row(&table, comparison, pair, used);
    }
    add_row(&table, comparison, &comparison->total, used);
    write_sides(out, comparison, "", gs_print_text);
    gs_buffer_puts(out, "\n");
    gs_table_print(out, &table, terminal);
    gs_buffer_puts(out, "\n");
    write_notes(out, comparison, "", gs_print_text);
    gs_print_style(out, terminal, GS_BOLD);
    write_conclusion(out, comparison);
    gs_print_style(out, terminal, GS_PLAIN);
    gs_buffer_puts(out, "\n");
}

/* As code, in which sites link and mention nothing. Renderers disagree on how to put a bar or a backtick in
 * a code span, so such names become character references. */
static void quote_markdown(struct gs_buffer *out, const struct gs_text *text)
{
    struct gs_buffer safe = {0};
    gs_print_text(&safe, text);
    out->failed |= safe.failed;
    if (safe.length && !memchr(safe.bytes, '`', safe.length) && !memchr(safe.bytes, '|', safe.length)) {
        gs_buffer_printf(out, "`%.*s`", (int)safe.length, safe.bytes);
    } else if (safe.length) {
        gs_buffer_puts(out, "<code>");
        GS_EACH (byte, &safe, const unsigned char)
            gs_buffer_printf(out, *byte < 128 && ispunct(*byte) ? "&#%d;" : "%c", *byte);
        gs_buffer_puts(out, "</code>");
    }
    gs_buffer_free(&safe);
}

static void write_markdown_row(struct gs_buffer *out, const struct gs_comparison *comparison,
                               const struct gs_pair *pair, const bool used[COLUMNS])
{
    for (enum column column = NAME; column < COLUMNS; column++) {
        if (!used[column])
            continue;
        const char *stress =
            pair->verdict == GS_REGRESSED && (column == CHANGE || column == VERDICT) ? "**" : "";
        gs_buffer_printf(out, "| %s", stress);
        write_cell(out, comparison, pair, column, quote_markdown);
        gs_buffer_printf(out, "%s ", stress);
    }
    gs_buffer_puts(out, "|\n");
}

void gs_diff_write_markdown(struct gs_buffer *out, const struct gs_comparison *comparison)
{
    bool used[COLUMNS];
    find_used_columns(comparison, used);
    gs_buffer_puts(out, "**");
    write_conclusion(out, comparison);
    gs_buffer_puts(out, "**\n\n");
    for (enum column column = NAME; column < COLUMNS; column++) {
        if (used[column])
            gs_buffer_printf(out, "| %s ", columns[column].title);
    }
    gs_buffer_puts(out, "|\n");
    for (enum column column = NAME; column < COLUMNS; column++) {
        if (used[column])
            gs_buffer_puts(out, columns[column].is_text ? "|---" : "|--:");
    }
    gs_buffer_puts(out, "|\n");
    GS_EACH (pair, &comparison->pairs, const struct gs_pair) {
        if (is_shown(comparison, pair))
            write_markdown_row(out, comparison, pair, used);
    }
    write_markdown_row(out, comparison, &comparison->total, used);
    gs_buffer_puts(out, "\n");
    write_sides(out, comparison, "- ", quote_markdown);
    write_notes(out, comparison, "- ", quote_markdown);
}
