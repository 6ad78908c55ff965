/* gpustamp counters: each device's counters, and the passes that a choice of them needs. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/counters/inventory.h"
#include "cli/counters/sampled.h"
#include "cli/counters/survey.h"
#include "core/io.h"

#define EVERY_PASS (GS_NO_PASS - 1)
/* A wider cell pushes the rest of its own row only. */
#define ALIGNED_COLUMNS 48

enum {
    PLAN,
    INVENTORY
};

enum column {
    NAME,
    UNIT,
    SCOPE,
    STORAGE,
    PASS,
    SETS,
    DESCRIPTION,
    COLUMN_COUNT
};

static const char *const headings[] = {"name", "unit", "scope", "storage", "pass", "sets", "description"};

struct row {
    const struct gs_counter *counter;
    uint32_t pass;
};

struct plan {
    const struct gs_inventory *inventory;
    struct gs_buffer rows; /* of struct row */
    struct gs_buffer sets; /* of each pass, for an inventory from a file */
    size_t statistics;
    uint32_t passes;
};

/* A line for each name that the latest device lacks. */
static struct gs_buffer complaints;

static void keep_complaint(const char *message)
{
    gs_buffer_puts(&complaints, "  ");
    gs_buffer_printable(&complaints, message, strlen(message), SIZE_MAX);
    gs_buffer_puts(&complaints, "\n");
}

static void add_row(struct plan *plan, const struct gs_counter *counter, uint32_t pass)
{
    gs_buffer_append(&plan->rows, &(struct row){counter, pass}, sizeof(struct row));
    plan->statistics += pass == EVERY_PASS;
    if (pass < EVERY_PASS)
        plan->passes = GS_MAX(plan->passes, pass + 1);
}

static void add_by_cover(struct plan *plan, const struct gs_buffer *counters)
{
    const struct gs_counter **first = GS_ITEMS(counters, const struct gs_counter *);
    size_t count = GS_ITEM_COUNT(counters, const struct gs_counter *);
    uint32_t *pass_of = calloc(count + 1, sizeof *pass_of);
    if (pass_of)
        gs_plan_cover(&plan->inventory->registry, first, count, pass_of, &plan->sets);
    for (size_t i = 0; pass_of && i < count; i++)
        add_row(plan, first[i], pass_of[i]);
    plan->rows.failed |= !pass_of || counters->failed || plan->sets.failed;
    free(pass_of);
}

/* The survey has planned the passes of this machine's devices with their drivers. */
static void make_plan(struct plan *plan, const char *choice, bool is_surveyed)
{
    struct gs_buffer chosen = {0}, to_cover = {0};
    gs_registry_choose(&plan->inventory->registry, choice, &chosen, keep_complaint);
    GS_EACH (counter, &chosen, const struct gs_counter *) {
        const json_t *pass = gs_inventory_detail(plan->inventory, *counter, "pass");
        if ((*counter)->source == GS_FROM_STATISTICS)
            add_row(plan, *counter, EVERY_PASS);
        else if (!is_surveyed)
            gs_buffer_append(&to_cover, counter, sizeof *counter);
        else
            add_row(plan, *counter, pass ? (uint32_t)json_integer_value(pass) : GS_NO_PASS);
    }
    add_by_cover(plan, &to_cover);
    plan->rows.failed |= chosen.failed;
    gs_buffer_free(&chosen);
    gs_buffer_free(&to_cover);
}

static size_t write_text(struct gs_buffer *out, const char *text)
{
    return gs_buffer_printable(out, text, strlen(text), SIZE_MAX);
}

static size_t write_sets(struct gs_buffer *out, const struct plan *plan, const struct row *row)
{
    const struct gs_membership *sets;
    size_t count = gs_registry_sets_of(&plan->inventory->registry, row->counter, &sets), width = 0;
    for (size_t i = 0; i < count; i++) {
        width += write_text(out, i ? "," : "");
        width += write_text(out, sets[i].set->bytes);
    }
    return width;
}

/* Returns the cell's width. A null row is the headings. */
static size_t write_cell(struct gs_buffer *out, const struct plan *plan, const struct row *row,
                         enum column column)
{
    if (!row)
        return write_text(out, headings[column]);
    if (column == NAME)
        return write_text(out, row->counter->name->bytes);
    if (column == SETS)
        return write_sets(out, plan, row);
    if (column == PASS) {
        char number[16];
        snprintf(number, sizeof number, "%u", row->pass);
        return write_text(out, row->pass == EVERY_PASS ? "every" : row->pass == GS_NO_PASS ? "none" : number);
    }
    const char *text =
        json_string_value(gs_inventory_detail(plan->inventory, row->counter, headings[column]));
    return write_text(out, text ? text : "-");
}

/* Widens the columns to fit the row. */
static void write_row(struct gs_buffer *out, const struct plan *plan, const struct row *row, size_t *widths)
{
    for (enum column column = NAME; column < COLUMN_COUNT; column++) {
        size_t width = write_cell(out, plan, row, column);
        widths[column] = GS_MAX(widths[column], GS_MIN(width, ALIGNED_COLUMNS));
        if (column + 1 < COLUMN_COUNT)
            gs_buffer_printf(out, "%*s", (int)(GS_MAX(widths[column], width) - width + 2), "");
    }
    gs_buffer_puts(out, "\n");
}

/* The first round only measures. */
static void write_table(struct gs_buffer *out, const struct plan *plan)
{
    size_t widths[COLUMN_COUNT] = {0}, start = out->length;
    for (int round = 0; round < 2 && plan->rows.length; round++) {
        out->length = start;
        write_row(out, plan, NULL, widths);
        GS_EACH (row, &plan->rows, struct row)
            write_row(out, plan, row, widths);
    }
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    if (a->pass != b->pass)
        return a->pass < b->pass ? -1 : 1;
    return strcmp(a->counter->name->bytes, b->counter->name->bytes);
}

static void write_pass_heading(struct gs_buffer *out, const struct plan *plan, uint32_t pass)
{
    if (pass >= EVERY_PASS)
        gs_buffer_puts(out, pass == EVERY_PASS ? "  every pass" : "  too large for any pass");
    else
        gs_buffer_printf(out, "  pass %u", pass);
    if (pass < GS_ITEM_COUNT(&plan->sets, const struct gs_text *)) {
        gs_buffer_puts(out, ", set ");
        write_text(out, GS_ITEMS(&plan->sets, const struct gs_text *)[pass]->bytes);
    }
    gs_buffer_puts(out, ":\n");
}

static void write_passes(struct gs_buffer *out, struct plan *plan)
{
    struct row *rows = GS_ITEMS(&plan->rows, struct row);
    size_t count = GS_ITEM_COUNT(&plan->rows, struct row);
    if (count)
        qsort(rows, count, sizeof *rows, compare_rows);
    for (size_t i = 0; i < count; i++) {
        if (!i || rows[i].pass != rows[i - 1].pass)
            write_pass_heading(out, plan, rows[i].pass);
        gs_buffer_puts(out, "    ");
        write_text(out, rows[i].counter->name->bytes);
        gs_buffer_puts(out, "\n");
    }
    gs_buffer_append(out, complaints.bytes, complaints.length);
}

static void write_totals(struct gs_buffer *out, const struct plan *plan)
{
    size_t others = GS_ITEM_COUNT(&plan->rows, struct row) - plan->statistics;
    uint32_t passes = GS_MAX(plan->passes, plan->statistics > 0);
    gs_buffer_puts(out, plan->rows.length ? ": " : ": no counters\n");
    if (others)
        gs_buffer_printf(out, "%zu counter%s%s", others, others == 1 ? "" : "s",
                         plan->statistics ? " and " : "");
    if (plan->statistics)
        gs_buffer_printf(out, "%zu statistic%s", plan->statistics, plan->statistics == 1 ? "" : "s");
    if (plan->rows.length)
        gs_buffer_printf(out, " in %u pass%s\n", passes, passes == 1 ? "" : "es");
}

/* Returns whether some device has all that the choice names. */
static bool write_devices(struct gs_buffer *out, const struct gs_inventories *all, const char *choice,
                          bool is_surveyed)
{
    bool satisfied = false;
    GS_EACH (inventory, &all->devices, struct gs_inventory) {
        struct plan plan = {.inventory = inventory};
        make_plan(&plan, choice ? choice : "all", is_surveyed);
        gs_buffer_puts(out, out->length ? "\n" : "");
        gs_inventory_heading(out, all, inventory);
        write_totals(out, &plan);
        if (choice) {
            write_passes(out, &plan);
        } else {
            write_table(out, &plan);
            gs_list_sampled_counters(out, inventory->json);
        }
        satisfied |= !complaints.length;
        out->failed |= plan.rows.failed || complaints.failed;
        gs_buffer_free(&plan.rows);
        gs_buffer_free(&plan.sets);
        gs_buffer_free(&complaints);
    }
    return satisfied;
}

/* The `counters` setting cannot choose the timestamp, which `granularity` governs. */
static void drop_timestamps(struct gs_inventories *all)
{
    GS_EACH (inventory, &all->devices, struct gs_inventory) {
        struct gs_buffer *counters = &inventory->registry.counters;
        struct gs_counter *kept = GS_ITEMS(counters, struct gs_counter);
        size_t count = 0;
        GS_EACH (counter, counters, struct gs_counter) {
            if (gs_inventory_detail(inventory, counter, "name"))
                kept[count++] = *counter;
        }
        counters->length = count * sizeof *kept;
    }
}

static int counters(const struct gs_arguments *arguments)
{
    const char *choice = arguments->options[PLAN], *path = arguments->options[INVENTORY];
    const char *expected = choice ? gs_parse_PATTERNS(choice, &choice) : NULL;
    if (expected || (choice && !*choice))
        return gs_verb_misused(arguments->verb, "--plan needs %s",
                               expected ? expected : "a counter or a preset");
    struct gs_inventories all = {0};
    struct gs_buffer json = {0}, out = {0};
    bool complete = path || gs_survey(&json, choice ? choice : "all");
    bool read =
        path ? gs_inventories_read(&all, path) : gs_inventories_parse(&all, "the drivers' answer", &json);
    if (read && !path)
        drop_timestamps(&all);
    bool satisfied = read && (write_devices(&out, &all, choice, !path) || !choice);
    bool printed = gs_print(&out) == 0;
    if (read && !satisfied)
        gs_say("no device has all of \"%s\"", choice);
    gs_inventories_free(&all);
    gs_buffer_free(&json);
    return complete && satisfied && printed ? 0 : GS_EXIT_TROUBLE;
}

const struct gs_verb gs_verb_counters = {
    .name = "counters",
    .synopsis = "[--plan A,B,C] [--inventory FILE]",
    .summary = "list counters and plan their passes",
    .details =
        "Lists each device's counters with their unit, scope, storage, sets and description, and the pass\n"
        "that each has when all are chosen. Then come the counters that the sample setting records.\n",
    .examples = "  gpustamp counters\n"
                "  gpustamp counters --plan 'statistics,VRAM*'\n"
                "  gpustamp counters --inventory metal-counters.json --plan auto\n",
    .options =
        {[PLAN] =
             {"plan", 0, "PATTERNS",
              "Show the passes for this value of the counters setting. Exits 2 if no device has all of it."},
         [INVENTORY] = {"inventory", 0, "FILE", "Use this inventory in place of this machine's devices."}},
    .main = counters,
};
