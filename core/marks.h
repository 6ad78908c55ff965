/* The profiler's side of gpustamp/markers.h. */
#ifndef GS_MARKS_H
#define GS_MARKS_H

#include <stdatomic.h>

#include "core/text.h"

/* A thread's labels and the process's frame at one moment. Commands share it until either changes. */
struct gs_marks {
    atomic_uint references;
    uint64_t frame;
    struct gs_text labels; /* may be empty */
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

/* From any thread; accepts null. */
void gs_marks_release(struct gs_marks *marks);

#endif
