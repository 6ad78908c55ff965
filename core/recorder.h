/* What becomes of a process's records: the trace, the packet lines and the summary. The session calls these
 * with its lock held. Nothing is made until the first command or loss, so a process without GPU work leaves
 * no file. */
#ifndef GS_RECORDER_H
#define GS_RECORDER_H

#include <stdbool.h>

/* Fixes the process's identity and where its trace will go. */
void gs_recorder_init(void);
/* Takes in the samples and the mailbox, and writes out what is buffered if that is due or `now` is set. */
void gs_recorder_flush(bool now);
/* Ends the trace and prints the summary. */
void gs_recorder_finish(void);
/* For a forked child: drops buffered output, which the parent will write. */
void gs_recorder_forget(void);

#endif
