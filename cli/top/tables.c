#include "cli/top/tables.h"

#include <inttypes.h>
#include <math.h>

#define LARGEST_WHOLE 1e18
/* Narrower terminals have short bars. */
#define WIDE_COLUMNS 140
/* On narrower ones the kernels' last column, the longest duration, makes way for their names. */
#define ROOMY_COLUMNS 100
#define MAX_COLUMN 10

static uint64_t whole(double number)
{
    return (uint64_t)(GS_MIN(number, LARGEST_WHOLE) + 0.5);
}

static void add_number(struct gs_table *table, double number)
{
    if (number >= 0)
        gs_print_quantity(&table->text, number, NULL, false);
    gs_table_string(table, number >= 0 ? "" : "-");
}

static void add_time(struct gs_table *table, bool is_known, uint64_t ns)
{
    if (is_known)
        gs_table_time(table, ns);
    else
        gs_table_string(table, "-");
}

static void add_share(struct gs_table *table, double part, double all)
{
    if (all > 0)
        gs_table_share(table, GS_MIN(part / all, 1));
    else
        gs_table_string(table, "-");
}

static void add_bar(struct gs_table *table, double share, struct gs_terminal terminal)
{
    size_t length = terminal.columns >= WIDE_COLUMNS ? 30 : 10,
           filled = (size_t)whole(share * (double)length);
    gs_buffer_puts(&table->text, "[");
    for (size_t i = 0; i < length; i++)
        gs_buffer_puts(&table->text, i < filled ? "|" : " ");
    gs_buffer_puts(&table->text, "]");
    gs_table_end_cell(table, GS_GREEN);
}

/* Where the rows that fit end. */
static size_t last_row(size_t count, struct gs_table_room room)
{
    return count - room.first_row <= room.lines ? count : room.first_row + room.lines - (room.lines > 1);
}

static void finish(struct gs_buffer *out, struct gs_table *table, size_t count, struct gs_table_room room,
                   const char *noun)
{
    size_t more = count - last_row(count, room);
    if (more && room.lines > 1) {
        gs_buffer_printf(&table->text, "and %zu more %s%s", more, noun, gs_plural(more));
        gs_table_end_note(table);
    }
    gs_table_print(out, table, room.terminal);
}

static void add_queue_name(struct gs_table *table, const struct gs_queue_figures *queue, bool with_pid)
{
    if (with_pid)
        gs_buffer_printf(&table->text, "%" PRIu64 ":", queue->pid);
    gs_buffer_printf(&table->text, "%" PRIu64 ".%" PRIu64, queue->device, queue->number);
    if (queue->name)
        gs_buffer_printf(&table->text, " %s%s", queue->name->bytes, queue->device_name ? "," : "");
    if (queue->device_name)
        gs_buffer_printf(&table->text, " %s", queue->device_name->bytes);
    gs_table_end_cell(table, GS_PLAIN);
}

/* The padded titles here and below keep columns still as their figures change length. */
void gs_top_print_queues(struct gs_buffer *out, const struct gs_snapshot *snapshot, struct gs_table_room room)
{
    static const struct gs_column columns[] = {
        {"queue", true, 0},         {"  busy", false, 0},     {"", false, 4},         {"overall", false, 3},
        {"dispatches/s", false, 1}, {"commands/s", false, 6}, {"frames/s", false, 2}, {"  quiet", false, 5}};
    const struct gs_queue_figures *queues = GS_ITEMS(&snapshot->queues, const struct gs_queue_figures);
    size_t count = GS_ITEM_COUNT(&snapshot->queues, struct gs_queue_figures);
    struct gs_table table = {0};
    gs_table_add_columns(&table, columns, GS_COUNT(columns));
    for (size_t i = room.first_row; i < last_row(count, room); i++) {
        add_queue_name(&table, &queues[i], snapshot->processes > 1);
        gs_table_share(&table, queues[i].busy);
        add_bar(&table, queues[i].busy, room.terminal);
        gs_table_share(&table, queues[i].overall);
        add_number(&table, queues[i].dispatch_rate);
        add_number(&table, queues[i].command_rate);
        add_number(&table, queues[i].frame_rate);
        add_time(&table, queues[i].quiet_ns >= GS_QUIET_NS, queues[i].quiet_ns);
    }
    finish(out, &table, count, room, "queue");
}

static void add_kernel(struct gs_table *table, const struct gs_snapshot *snapshot,
                       const struct gs_kernel_figures *kernel, struct gs_terminal terminal)
{
    if (kernel->name)
        gs_buffer_append(&table->text, kernel->name->bytes, kernel->name->length);
    if (kernel->variant)
        gs_buffer_printf(&table->text, " [%s]", kernel->variant->bytes);
    gs_table_end_cell(table, GS_PLAIN);
    gs_table_string(table, gs_kind_name(kernel->kind));
    add_share(table, kernel->ns_rate, kernel->is_timed ? snapshot->ns_rate : 0);
    add_bar(table, snapshot->ns_rate > 0 ? kernel->ns_rate / snapshot->ns_rate : 0, terminal);
    add_time(table, kernel->is_timed, whole(kernel->ns_rate));
    add_number(table, kernel->rate);
    gs_table_number(table, kernel->count);
    add_time(table, kernel->is_timed, kernel->total_ns);
    add_share(table, (double)kernel->total_ns, kernel->is_timed ? (double)snapshot->total_ns : 0);
    add_time(table, kernel->is_timed, kernel->mean_ns);
    if (table->column_count > MAX_COLUMN)
        add_time(table, kernel->is_timed, kernel->max_ns);
}

void gs_top_print_kernels(struct gs_buffer *out, const struct gs_snapshot *snapshot,
                          struct gs_table_room room, enum gs_top_order order)
{
    static const size_t sorted_columns[GS_TOP_ORDERS] = {
        [GS_BY_RECENT] = 2, [GS_BY_RATE] = 5, [GS_BY_COUNT] = 6,
        [GS_BY_TOTAL] = 7,  [GS_BY_MEAN] = 9, [GS_BY_MAX] = MAX_COLUMN};
    struct gs_column columns[] = {{"kernel", true, 0},   {"kind", true, 10},    {"recent", false, 1},
                                  {"", false, 8},        {" time/s", false, 9}, {"rate/s", false, 3},
                                  {"count", false, 5},   {"  total", false, 2}, {" share", false, 6},
                                  {"   mean", false, 4}, {"    max", false, 7}};
    columns[sorted_columns[order]].spareness = 0;
    size_t count = GS_ITEM_COUNT(&snapshot->kernels, struct gs_kernel_figures);
    bool has_max = order == GS_BY_MAX || !room.terminal.columns || room.terminal.columns >= ROOMY_COLUMNS;
    struct gs_table table = {0};
    gs_table_add_columns(&table, columns, MAX_COLUMN + has_max);
    for (size_t i = room.first_row; i < last_row(count, room); i++)
        add_kernel(&table, snapshot, &GS_ITEMS(&snapshot->kernels, const struct gs_kernel_figures)[i],
                   room.terminal);
    finish(out, &table, count, room, "kernel");
}

static void add_quantity(struct gs_table *table, double value, const struct gs_text *unit, bool per_second)
{
    if (isfinite(value))
        gs_print_quantity(&table->text, value, unit, per_second);
    gs_table_string(table, isfinite(value) ? "" : "-");
}

static void add_counter(struct gs_table *table, const struct gs_counter_figures *counter, bool with_pid)
{
    gs_table_text(table, counter->name);
    add_quantity(table, counter->has_recent ? counter->recent : (double)NAN, counter->unit,
                 !counter->is_level);
    gs_buffer_puts(&table->text, counter->is_level ? "mean " : "");
    add_quantity(table, counter->total, counter->unit, false);
    if (counter->is_sampled)
        gs_buffer_printf(&table->text, "%s, device ", counter->source ? counter->source->bytes : "samples");
    if (counter->is_sampled && with_pid)
        gs_buffer_printf(&table->text, "%" PRIu64 ":", counter->pid);
    if (counter->is_sampled)
        gs_table_number(table, counter->device);
    else
        gs_table_string(table, "commands");
}

void gs_top_print_counters(struct gs_buffer *out, const struct gs_snapshot *snapshot,
                           struct gs_table_room room)
{
    static const struct gs_column columns[] = {
        {"counter", true, 0}, {"   recent", false, 0}, {"  total", false, 1}, {"from", true, 2}};
    size_t count = GS_ITEM_COUNT(&snapshot->counters, struct gs_counter_figures);
    struct gs_table table = {0};
    gs_table_add_columns(&table, columns, GS_COUNT(columns));
    for (size_t i = room.first_row; i < last_row(count, room); i++)
        add_counter(&table, &GS_ITEMS(&snapshot->counters, const struct gs_counter_figures)[i],
                    snapshot->processes > 1);
    finish(out, &table, count, room, "counter");
}
