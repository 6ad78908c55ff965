/* A sink that gathers commands into frames and hands each on, in order within its device and process.
 *
 * A frame lasts from the end of the frame before to the end of its own last command, so a stall on the host
 * belongs to the frame that it delayed. One with no frame just before it starts with its first submission. */
#ifndef GS_FRAMES_H
#define GS_FRAMES_H

#include "core/id_map.h"
#include "core/patterns.h"
#include "core/sink.h"

/* A batch also spans the waits between its commands. */
static inline bool gs_is_counted_or_pass(const struct gs_command *command)
{
    return gs_is_counted(command) || command->kind == GS_KIND_RENDER_PASS;
}

struct gs_frame {
    uint64_t process_id, device, number;
    uint64_t start_ns, end_ns;
    uint64_t commands;
    uint64_t device_ns; /* with render passes in place of their draws, which tiling may hide */
    uint64_t longest_ns;
    const struct gs_text *longest; /* that command's name, interned */
};

struct gs_frames {
    struct gs_sink sink;
    void (*take)(void *context, const struct gs_frame *frame);
    void *context;
    struct gs_range numbers, times_ns; /* it hands on the frames that overlap both; at first all */
    bool failed;                       /* ran out of memory */

    uint64_t process_id;
    struct gs_buffer streams;
    struct gs_id_map known;
    struct gs_frame_stream *current;
};

void gs_frames_init(struct gs_frames *frames, void (*take)(void *context, const struct gs_frame *frame),
                    void *context);
/* Hands on the frames that are still open, and frees the rest. */
void gs_frames_finish(struct gs_frames *frames);

#endif
