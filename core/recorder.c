#include "core/recorder.h"

#include "core/io.h"
#include "core/mailbox.h"
#include "core/output.h"
#include "core/printer.h"
#include "core/sampler/sampler.h"
#include "core/session.h"
#include "core/summary.h"

/* With the worker's longest sleep, this keeps well inside the 100 ms that a crash may cost. */
#define FLUSH_INTERVAL_NS (20 * GS_MS)

static struct recorder {
    struct gs_sink sink;
    struct gs_process process;
    struct gs_output output;
    bool started, totals;
    struct gs_encoder *encoder; /* null if there was no memory for it */
    struct gs_stats stats;
    uint64_t flushed_ns;
    uint64_t last_device; /* of a command */
} recorder;

static void write_record(struct gs_sink *sink, enum gs_type type, const void *record)
{
    (void)sink;
    if (recorder.encoder)
        recorder.encoder->sink.write(&recorder.encoder->sink, type, record);
    if (recorder.totals)
        recorder.stats.sink.write(&recorder.stats.sink, type, record);
}

void gs_recorder_init(void)
{
    recorder.sink.write = write_record;
    recorder.last_device = UINT64_MAX;
    recorder.process = gs_process_describe();
    gs_output_init(&recorder.output, gs_settings()->output, &recorder.process);
    gs_stats_init(&recorder.stats);
    recorder.totals = !recorder.output.shared && gs_settings()->summary;
    recorder.process.selection = gs_intern_name(gs_settings_selection());
    recorder.process.counter_runs = gs_settings()->counter_pass != GS_UNSET;
    gs_printer_start();
}

static void start(void)
{
    recorder.started = true;
    recorder.encoder = gs_encoder_create(recorder.output.format, gs_output_deliver, &recorder.output);
    if (!recorder.encoder)
        gs_say("out of memory; there will be no trace");
    write_record(NULL, GS_PROCESS, &recorder.process);
    gs_mailbox_drain(&recorder.sink);
}

void gs_emit_command(const struct gs_command *command, unsigned index, const struct gs_packet *packets,
                     unsigned packet_count)
{
    if (!recorder.started)
        start();
    else if (atomic_load_explicit(&gs_mailbox_describes, memory_order_relaxed))
        gs_mailbox_drain(&recorder.sink);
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
    if (recorder.encoder)
        recorder.encoder->repeats = true;
    gs_emit_command(command, 0, packet, 1);
    if (recorder.encoder)
        recorder.encoder->repeats = false;
}

void gs_recorder_flush(bool now)
{
    /* Samples wait for a command, so they start no trace. */
    gs_sampler_drain(&recorder.sink);
    if (!recorder.started && !gs_mailbox_has_losses())
        return;
    if (!recorder.started)
        start();
    gs_mailbox_drain(&recorder.sink);
    if (gs_printing.commands)
        gs_printer_flush();
    uint64_t now_ns = gs_now_ns();
    if (recorder.encoder && (now || now_ns - recorder.flushed_ns >= FLUSH_INTERVAL_NS)) {
        gs_encoder_flush(recorder.encoder);
        recorder.flushed_ns = now_ns;
    }
}

void gs_recorder_finish(void)
{
    static const struct gs_text unwritten = GS_TEXT("counted above, but could not be written to the trace");
    gs_recorder_flush(false);
    if (!recorder.started)
        return;
    write_record(NULL, GS_END, &(struct gs_end){gs_now_ns()});
    if (recorder.encoder && gs_encoder_finish(recorder.encoder)) {
        struct gs_loss loss = {recorder.encoder->undelivered, &unwritten};
        if (recorder.totals)
            write_record(NULL, GS_LOSS, &loss);
        else
            gs_say("%llu records could not be written", (unsigned long long)loss.count);
    }
    struct gs_output *output = &recorder.output;
    if (recorder.totals)
        gs_summary_show(&recorder.stats, output->fd >= 0 ? output->path + output->shown_offset : NULL);
    gs_output_close(output);
}

/* Memory is left alone: the parent's worker may have been halfway through changing it. It stays
 * reachable, or a leak checker in the program would fail the child. */
void gs_recorder_forget(void)
{
    __attribute__((used, unused)) static struct recorder inherited;
    if (recorder.started) {
        gs_output_close(&recorder.output);
        inherited = recorder;
    }
    memset(&recorder, 0, sizeof recorder);
}
