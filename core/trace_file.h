/* A process's records on their way to its file, whatever becomes of the disk or of memory.
 *
 * Bytes that were encoded are never skipped, since in most formats later ones depend on them. After an error
 * they wait and are tried again. While too many wait, records are dropped before they are encoded, and a loss
 * record follows when there is room. If the file still takes nothing at exit, it is cut back far enough to
 * hold the count. The session calls these with its lock held. */
#ifndef GS_TRACE_FILE_H
#define GS_TRACE_FILE_H

#include "core/output.h"

/* Fixes where the trace will go. `process` must last. Returns whether the file is a launcher's. */
bool gs_trace_file_init(const char *pattern, const struct gs_process *process);
/* `repeats` is the encoder's hint. */
void gs_trace_file_write(enum gs_type type, const void *record, bool repeats);
/* Starts the file, or starts it again, if that can be done. Returns false while records would be dropped. */
bool gs_trace_file_resume(void);
/* Sends what is buffered on its way. */
void gs_trace_file_flush(void);
/* Gives that a moment to arrive. */
void gs_trace_file_await(void);
/* Keeps the file open, and so keeps a thread alive. Hold it during exit. */
void gs_trace_file_hold(bool held);

/* For the last records: tries a failed file again, and from here on drops nothing for want of room. */
void gs_trace_file_begin_exit(void);

struct gs_shortfall {
    uint64_t missing;   /* commands that were written here and are not in the file */
    uint64_t uncounted; /* commands, wherever they were lost, that the file neither has nor counts */
};

struct gs_shortfall gs_trace_file_finish(const struct gs_end *end);
/* As the user gave it; null if there is no file of the process's own. */
const char *gs_trace_file_name(void);
/* For a forked child. */
void gs_trace_file_forget(void);

#endif
