/* One enqueued command, on its way from the hook to a record. */
#ifndef GS_CL_ENTRY_H
#define GS_CL_ENTRY_H

#include "core/marks.h"
#include "icd_shim/kernel.h"

/* Drivers without a timer report small constants, such as 0, 1, 2 and 3 for the four stamps. */
#define GS_CL_PLACEHOLDER_TICKS 16

/* What all commands of one entry point have in common. */
struct gs_cl_call {
    struct gs_text name;
    enum gs_kind kind;
    unsigned flags;
};

enum gs_cl_state {
    GS_CL_PENDING, /* the only state in which the entry holds a reference to its event */
    GS_CL_TIMED,
    GS_CL_FAILED,
    GS_CL_UNTIMED,
    GS_CL_EMITTED
};

/* What a loop's commands have in common. It has no padding. */
struct gs_cl_shape {
    const struct gs_cl_call *call;
    const struct gs_cl_kernel *kernel; /* or null */
    struct gs_marks *marks;            /* a reference, which emitting gives up; or null */
    uint64_t size[3];                  /* the global size, or the bytes and then zeros */
    uint32_t group_size[3];            /* zeros where the driver chooses */
    uint32_t tid;
};

struct gs_cl_entry {
    cl_event event;
    struct gs_cl_shape shape;
    uint64_t submit_ns, submit;
    enum gs_cl_state state;
    cl_ulong queued_ticks, submitted_ticks, start_ticks, end_ticks, complete_ticks;
};

_Static_assert(sizeof(struct gs_cl_entry) <= 136, "the manual states what a pending command costs");

/* If the command has finished, takes its result, releases the event and returns true. Never waits.
 * `children` tells whether kernels may have enqueued kernels. */
bool gs_cl_entry_collect(struct gs_cl_entry *entry, const struct gs_cl_next *next, bool children);

/* What the records of one queue share while they are emitted. */
struct gs_cl_emitter {
    struct gs_command command; /* with the API, device and queue filled in */
    struct gs_cl_shape shape;  /* that the command has */
    struct gs_clock *clock;
    struct gs_order *order;
    uint64_t placed_ticks; /* where the last command that the clock placed ended */
    bool times_command_buffers;
    uint64_t seen_ns;                     /* after every collected command ended */
    const struct gs_text *pending_reason; /* null unless commands that have not finished are emitted too */
};

void gs_cl_entry_emit(const struct gs_cl_entry *entry, struct gs_cl_emitter *emitter);

#endif
