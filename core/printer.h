/* The lines that the Print... flags ask for. Each write holds whole lines and, where they fit in PIPE_BUF,
 * all of one command's, so they stay together beside other processes' output. */
#ifndef GS_PRINTER_H
#define GS_PRINTER_H

#include "core/packet.h"

/* Fixed once the session has started. */
extern struct gs_printing {
    bool commands, submissions;
} gs_printing;

void gs_printer_start(void);

/* Under the session's lock. */
void gs_print_command(const struct gs_command *command, unsigned index, const struct gs_packet *packets,
                      unsigned packet_count);
void gs_printer_flush(void);

void gs_printer_begin_exit(void);
/* Waits for the reader for as long as it reads. */
void gs_printer_drain(void);
/* The same, and says how many lines it did not get. */
void gs_printer_finish(void);
/* For a forked child. */
void gs_printer_forget(void);

/* These wait a moment for their line to be written, so that the last one before a crash is there. */
void gs_print_submission(const struct gs_device *device, const struct gs_queue *queue, uint64_t submit);
/* This works before the session has started. */
void gs_print_build(const struct gs_text *call, const struct gs_text *name, uint64_t elapsed_ns);

#endif
