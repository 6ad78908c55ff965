#include "layer/suspension.h"

#include "layer/performance.h"
#include "layer/readback.h"
#include "layer/stamps.h"

static void stop_stamping_if_simultaneous(struct command_buffer *buffer)
{
    struct recording *recording = buffer->recording;
    if (recording->simultaneous && !recording->untimed)
        buffer->untimed = recording->untimed = REASON_REPEATS_IN_PASS;
}

static void discard_shared(struct command_buffer *buffer)
{
    struct recording *recording = buffer->recording;
    struct span *spans = GS_ITEMS(&recording->spans, struct span);
    for (; recording_unsettled(recording); recording->settled_spans++) {
        if (spans[recording->settled_spans].shared)
            readback_discard(recording, buffer->handle, &spans[recording->settled_spans]);
    }
    recording_close_spans(recording);
    recording->holds_shared = false;
    if (recording->simultaneous) {
        recording->has_untimed |= recording->has_timed;
        recording->has_timed = false;
    }
}

/* The buffer that resumes may go on to run the same simultaneous-use secondaries. */
static void free_shared_queries(struct command_buffer *buffer)
{
    if (buffer->secondary)
        discard_shared(buffer);
    else
        readback_settle(buffer->recording, buffer->handle);
    stamps_separate(buffer);
}

void suspension_note(struct command_buffer *buffer, bool resuming, bool suspending)
{
    struct recording *recording = buffer->recording;
    if (buffer->counts && (resuming || suspending))
        performance_note_join(buffer);
    /* Such a buffer could come twice in one chain. It has no stamps yet, as nothing may precede a resumption.
     */
    if (resuming && !recording->has_passes) {
        recording->starts_resuming = true;
        stop_stamping_if_simultaneous(buffer);
    }
    if (suspending && !resuming && recording->holds_shared)
        free_shared_queries(buffer);
    if (suspending && buffer->secondary)
        stop_stamping_if_simultaneous(buffer);
    recording->has_passes = true;
    recording->ends_suspended = suspending;
}
