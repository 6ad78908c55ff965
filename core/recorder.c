#include "core/recorder.h"

#include "core/io.h"
#include "core/mailbox.h"
#include "core/printer.h"
#include "core/sampler/sampler.h"
#include "core/session.h"
#include "core/summary.h"
#include "core/trace_file.h"

/* With the worker's longest sleep, this keeps well inside the 100 ms that a crash may cost. */
#define FLUSH_INTERVAL_NS (20 * GS_MS)

static struct recorder {
    struct gs_sink sink;
    struct gs_process process;
    bool started, totals;
    bool repeats; /* the command in hand */
    struct gs_stats stats;
    uint64_t flushed_ns;
    uint64_t last_device; /* of a command */
} recorder;

static void add_to_totals(enum gs_type type, const void *record)
{
    if (recorder.totals)
        recorder.stats.sink.write(&recorder.stats.sink, type, record);
}

static void write_record(struct gs_sink *sink, enum gs_type type, const void *record)
{
    (void)sink;
    gs_trace_file_write(type, record, recorder.repeats);
    add_to_totals(type, record);
}

void gs_recorder_init(void)
{
    recorder.sink.write = write_record;
    recorder.last_device = UINT64_MAX;
    recorder.process = gs_process_describe();
    bool shared = gs_trace_file_init(gs_settings()->output, &recorder.process);
    gs_stats_init(&recorder.stats);
    recorder.totals = !shared && gs_settings()->summary;
    recorder.process.selection = gs_intern_name(gs_settings_selection());
    recorder.process.counter_runs = gs_settings()->counter_pass != GS_UNSET;
    gs_printer_start();
}

/* While the trace takes nothing, the mailbox keeps the descriptions that later commands will need. */
static void take_mail(void)
{
    if (gs_trace_file_resume())
        gs_mailbox_drain(&recorder.sink);
}

static void start(void)
{
    recorder.started = true;
    add_to_totals(GS_PROCESS, &recorder.process);
    take_mail();
}

void gs_emit_command(const struct gs_command *command, unsigned index, const struct gs_packet *packets,
                     unsigned packet_count)
{
    if (!recorder.started)
        start();
    else if (atomic_load_explicit(&gs_mailbox_describes, memory_order_relaxed))
        take_mail();
    if (command->device != recorder.last_device) {
        recorder.last_device = command->device;
        gs_sampler_note_work(command->device);
    }
    write_record(NULL, GS_COMMAND, command);
    if (gs_printing.commands)
        gs_print_command(command, index, packets, packet_count);
}

void gs_emit_repeat(const struct gs_command *command, const struct gs_packet *packet)
{
    recorder.repeats = true;
    gs_emit_command(command, 0, packet, 1);
    recorder.repeats = false;
}

void gs_recorder_flush(bool now)
{
    /* Samples wait for a command, so they start no trace. */
    gs_sampler_drain(&recorder.sink);
    if (!recorder.started && !gs_mailbox_has_losses())
        return;
    if (!recorder.started)
        start();
    take_mail();
    if (gs_printing.commands)
        gs_printer_flush();
    uint64_t now_ns = gs_now_ns();
    if (now || now_ns - recorder.flushed_ns >= FLUSH_INTERVAL_NS) {
        gs_trace_file_flush();
        recorder.flushed_ns = now_ns;
    }
}

/* Returns whether it has told of every loss. */
static bool show_summary(uint64_t missing)
{
    static const struct gs_text unwritten = GS_TEXT("counted above, but could not be written to the trace");
    if (missing)
        add_to_totals(GS_LOSS, &(struct gs_loss){missing, &unwritten});
    return recorder.totals && gs_summary_show(&recorder.stats, gs_trace_file_name()) &&
           !recorder.stats.failed;
}

void gs_recorder_finish(void)
{
    gs_recorder_flush(false);
    if (!recorder.started)
        return;
    gs_mailbox_drain(&recorder.sink);
    struct gs_end end = {gs_now_ns()};
    add_to_totals(GS_END, &end);
    struct gs_shortfall shortfall = gs_trace_file_finish(&end);
    gs_printer_drain();
    if (!show_summary(shortfall.missing) && shortfall.uncounted)
        gs_say("%llu records could not be written", (unsigned long long)shortfall.uncounted);
}

/* Memory is left alone: the parent's worker may have been halfway through changing it. It stays
 * reachable, or a leak checker in the program would fail the child. */
void gs_recorder_forget(void)
{
    __attribute__((used, unused)) static struct recorder inherited;
    if (recorder.started)
        inherited = recorder;
    memset(&recorder, 0, sizeof recorder);
    gs_trace_file_forget();
}
