#include "core/trace_file.h"

#include <errno.h>

#include "core/io.h"
#include "core/mailbox.h"
#include "core/outlet.h"
#include "core/session.h"

#define BACKLOG_BYTES ((size_t)4 << 20)
#define RETRY_INTERVAL_NS (50 * GS_MS)
/* More than any format needs for a loss and an end. */
#define ENDING_BYTES 4096

/* A point between two deliveries. */
struct mark {
    off_t bytes;
    struct gs_contents before;
};

static struct trace_file {
    const struct gs_process *process;
    struct gs_encoder *encoder;
    bool taking, exiting;
    bool broken; /* the encoder may refer to what it could not write */
    bool said_error, said_stall, said_move;
    struct gs_contents buffered; /* in the encoder */
    uint64_t dropped;            /* commands that no loss record counts yet */
    uint64_t missing;            /* commands that came here and are not in the trace */
    uint64_t retried_ns;

    /* The outlet's, unless that has stopped for an error. */
    struct gs_output output;
    struct mark end, recent, safe; /* `safe` is at the start, or at least ENDING_BYTES before the end */
} file;

static int deliver(const struct gs_parcel *parcel)
{
    int error = gs_output_deliver(&file.output, parcel->bytes, parcel->length);
    if (error)
        return error;
    file.end.bytes = file.output.size;
    file.end.before.items += parcel->contents.items;
    file.end.before.losses += parcel->contents.losses;
    if (file.output.shared) {
        file.safe = file.recent = file.end;
    } else if (file.end.bytes - file.recent.bytes >= ENDING_BYTES) {
        file.safe = file.recent;
        file.recent = file.end;
    }
    return 0;
}

static void leave(void)
{
    gs_output_close(&file.output);
}

static struct gs_outlet outlet = GS_OUTLET_INIT(deliver, leave, true);

bool gs_trace_file_init(const char *pattern, const struct gs_process *process)
{
    file.process = process;
    gs_output_init(&file.output, pattern, process);
    return file.output.shared;
}

static uint64_t losses_in(enum gs_type type, const void *record)
{
    const struct gs_loss *loss = record;
    return type == GS_LOSS && gs_loss_is_of_commands(loss) ? loss->count : 0;
}

static void drop(struct gs_contents contents)
{
    file.dropped += contents.items + contents.losses;
    file.missing += contents.items;
}

/* Without memory for a copy, the bytes stay for next time. */
static bool hand_over(void)
{
    struct gs_encoder *encoder = file.encoder;
    if (!encoder || !encoder->bytes.length)
        return true;
    if (encoder->format->seal)
        encoder->format->seal(encoder);
    if (!gs_outlet_put(&outlet, encoder->bytes.bytes, encoder->bytes.length, file.buffered)) {
        GS_SAY_ONCE("out of memory; the trace is held up");
        return false;
    }
    gs_buffer_clear(&encoder->bytes);
    file.buffered = (struct gs_contents){0};
    return true;
}

/* A record that there is no memory for leaves no bytes. */
static bool encode(enum gs_type type, const void *record)
{
    struct gs_encoder *encoder = file.encoder;
    size_t length = encoder->bytes.length;
    encoder->format->encode(encoder, type, record);
    if (!encoder->bytes.failed)
        return true;
    encoder->bytes.length = length;
    encoder->bytes.failed = false;
    /* Timelines carry state from one delivery to the next. The others start each afresh. */
    file.broken = encoder->format->retract != NULL;
    if (file.broken)
        encoder->format->retract(encoder, 0);
    GS_SAY_ONCE("out of memory; records are missing from the trace");
    return false;
}

static int deliver_nowhere(void *context, const void *bytes, size_t length)
{
    (void)context, (void)bytes, (void)length;
    return 0;
}

static void close_encoder(void)
{
    if (file.encoder)
        gs_encoder_close(file.encoder);
    file.encoder = NULL;
    file.broken = false;
}

static bool open_encoder(void)
{
    file.encoder = gs_encoder_create(file.output.format, deliver_nowhere, NULL);
    if (!file.encoder || file.encoder->bytes.failed || !encode(GS_PROCESS, file.process)) {
        GS_SAY_ONCE("out of memory; the trace cannot start");
        close_encoder();
    }
    return file.encoder != NULL;
}

static bool encode_dropped(void)
{
    static const struct gs_text reason = GS_TEXT("could not be written");
    if (file.dropped && !encode(GS_LOSS, &(struct gs_loss){file.dropped, &reason}))
        return false;
    file.buffered.losses += file.dropped;
    file.dropped = 0;
    return true;
}

void gs_trace_file_write(enum gs_type type, const void *record, bool repeats)
{
    if (file.taking) {
        file.encoder->repeats = repeats;
        if (encode(type, record)) {
            file.buffered.items += type == GS_COMMAND;
            file.buffered.losses += losses_in(type, record);
            if (file.encoder->bytes.length >= GS_DELIVERY_BYTES)
                file.taking = hand_over() && (gs_outlet_drain(&outlet, BACKLOG_BYTES) || file.exiting);
            return;
        }
        file.taking = !file.broken && hand_over();
    }
    if (type == GS_COMMAND || type == GS_LOSS)
        drop((struct gs_contents){type == GS_COMMAND, losses_in(type, record)});
    else
        gs_lose(GS_LOST_HOST_RECORDS, 1);
}

static void report(struct gs_outlet_state state)
{
    const struct gs_output *output = &file.output;
    if (state.error && !file.said_error) {
        const char *shown = output->shared ? output->shared_path : output->path + output->shown_offset;
        gs_say("cannot write %s: %s; the program carries on", *shown ? shown : "the trace",
               strerror(state.error));
        file.said_error = true;
    }
    if (output->moved && !file.said_move) {
        gs_say("the launcher's trace is gone; writing %s", output->path + output->shown_offset);
        file.said_move = true;
    }
}

static void report_stall(void)
{
    if (!file.said_error && !file.said_stall)
        gs_say("writing the trace has stalled; the program carries on");
    file.said_stall = true;
}

bool gs_trace_file_resume(void)
{
    if (file.taking || file.broken)
        return file.taking;
    struct gs_outlet_state state = gs_outlet_state(&outlet);
    report(state);
    if (state.backlog_bytes > BACKLOG_BYTES && !file.exiting)
        report_stall();
    else if (file.encoder ? hand_over() : open_encoder())
        file.taking = encode_dropped();
    return file.taking;
}

void gs_trace_file_flush(void)
{
    if (file.taking && file.dropped && !encode_dropped())
        file.taking = false;
    hand_over();
    struct gs_outlet_state state = gs_outlet_state(&outlet);
    report(state);
    if (state.backlog_bytes > BACKLOG_BYTES && !file.exiting && !gs_outlet_drain(&outlet, BACKLOG_BYTES))
        file.taking = false;
    if (state.error && gs_now_ns() - file.retried_ns >= RETRY_INTERVAL_NS) {
        file.retried_ns = gs_now_ns();
        gs_outlet_retry(&outlet);
    }
}

void gs_trace_file_await(void)
{
    gs_outlet_await(&outlet);
}

void gs_trace_file_hold(bool held)
{
    gs_outlet_hold(&outlet, held);
}

void gs_trace_file_begin_exit(void)
{
    file.exiting = true;
    gs_trace_file_hold(true);
    report(gs_outlet_state(&outlet));
    gs_outlet_retry(&outlet);
}

static struct gs_contents unwritten(void)
{
    struct gs_contents backlog = gs_outlet_state(&outlet).backlog;
    return (struct gs_contents){backlog.items + file.buffered.items, backlog.losses + file.buffered.losses};
}

/* Returns whether the whole trace has arrived. */
static bool write_ending(const struct gs_end *end)
{
    if ((!file.encoder && !open_encoder()) || !encode_dropped() || !encode(GS_END, end))
        return false;
    if (file.encoder->format->finish)
        file.encoder->format->finish(file.encoder);
    return !file.encoder->bytes.failed && hand_over() && gs_outlet_drain(&outlet, 0);
}

/* Gives up all that came after the mark, and ends the trace there. The outlet must be at rest. */
static bool end_at(struct mark mark, const struct gs_end *end)
{
    struct gs_contents given_up = unwritten();
    given_up.items += file.end.before.items - mark.before.items;
    given_up.losses += file.end.before.losses - mark.before.losses;
    drop(given_up);
    file.buffered = (struct gs_contents){0};
    if (file.encoder)
        gs_buffer_clear(&file.encoder->bytes);
    if (file.encoder && file.encoder->format->retract)
        file.encoder->format->retract(file.encoder, given_up.losses);
    gs_outlet_discard(&outlet);
    file.output.cut |= mark.bytes < file.end.bytes;
    file.output.size = mark.bytes;
    file.end = mark;
    if (!mark.bytes)
        close_encoder();
    return write_ending(end);
}

static bool is_at_rest(void)
{
    struct gs_outlet_state state = gs_outlet_state(&outlet);
    report(state);
    return state.error || !state.backlog_bytes;
}

struct gs_shortfall gs_trace_file_finish(const struct gs_end *end)
{
    /* Apart from the rest, the ending is small enough to need no memory. */
    gs_outlet_drain(&outlet, 0);
    bool whole = hand_over() && gs_outlet_drain(&outlet, 0) && write_ending(end);
    if (!whole && is_at_rest())
        whole = end_at(file.end, end);
    if (!whole && gs_outlet_state(&outlet).error && file.safe.bytes < file.end.bytes)
        end_at(file.safe, end);
    if (!is_at_rest())
        report_stall();
    file.taking = false;
    drop(unwritten());
    return (struct gs_shortfall){file.missing, file.dropped};
}

const char *gs_trace_file_name(void)
{
    return file.output.has_own_bytes ? file.output.path + file.output.shown_offset : NULL;
}

/* Memory is left alone: the parent's worker may have been halfway through changing it. It stays reachable, or
 * a leak checker in the program would fail the child. */
void gs_trace_file_forget(void)
{
    __attribute__((used, unused)) static struct gs_encoder *inherited;
    if (file.encoder)
        inherited = file.encoder;
    if (file.process)
        memset(&file, 0, sizeof file);
    gs_outlet_forget(&outlet);
}
