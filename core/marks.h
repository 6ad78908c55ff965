/* The profiler's side of gpustamp/markers.h. */
#ifndef GS_MARKS_H
#define GS_MARKS_H

#include <stdatomic.h>

#include "core/selection.h"

/* A thread's labels and the process's frame at one moment. Commands share it until either changes. */
struct gs_marks {
    atomic_uint references;
    uint64_t frame;
    struct gs_text labels; /* may be empty */
    struct gs_match match; /* of the labels */
    struct gs_text args;   /* empty unless these belong to one command */
    char bytes[];
};

/* A gpustamp_mark_function. */
void gs_mark(int mark, const char *label);

extern atomic_bool gs_marks_used;
struct gs_marks *gs_marks_take_slow(void);

/* A reference to the calling thread's marks; NULL if the program makes none, or when out of memory. */
static inline struct gs_marks *gs_marks_take(void)
{
    return atomic_load_explicit(&gs_marks_used, memory_order_relaxed) ? gs_marks_take_slow() : NULL;
}

/* The same with a command's arguments. Gives up the reference to `marks`, which may be null. */
struct gs_marks *gs_marks_with_args(struct gs_marks *marks, const char *bytes, size_t length);

/* Starts `count` frames, and returns the process's frame from before. */
uint64_t gs_frames_advance(uint64_t count);
/* Starts a frame if `frame_on` says so. */
void gs_frames_note_label(const char *label, size_t length);

/* From any thread; accepts null. */
void gs_marks_release(struct gs_marks *marks);

#endif
