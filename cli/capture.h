/* The native file that all processes of a run append to, and its way to the destination.
 *
 * A new native destination is that file itself. Otherwise it lies beside the destination: a native one is
 * replaced by a hard link as soon as there is data, since processes still open the first name; any other
 * format is converted at the end. So at every moment the records are in a file that outlives the launcher. */
#ifndef GS_CAPTURE_H
#define GS_CAPTURE_H

#include "cli/replacement.h"

struct gs_capture {
    char destination[PATH_MAX];
    const struct gs_format *format;
    bool replaces;                  /* the user named the destination with -o */
    bool created;                   /* the destination did not exist before */
    bool published;                 /* the destination is the gathering file */
    bool waits_for_data;            /* gs_capture_poll has work to do */
    char path[PATH_MAX];            /* of the gathering file; absolute */
    struct gs_replacement gathered; /* has no temporary name when the destination is written in place */
};

/* Returns false after saying why, leaving no file behind. */
bool gs_capture_open(struct gs_capture *capture, const char *destination, bool replaces, uint64_t pid);
void gs_capture_poll(struct gs_capture *capture);
bool gs_capture_has_data(const struct gs_capture *capture);
/* A gs_producer of the records so far. */
bool gs_capture_replay(void *capture, struct gs_sink *sink);
/* Gathers what the producer gives in place of the records so far, which stay if that fails. */
bool gs_capture_rewrite(struct gs_capture *capture, gs_producer *produce, void *context);

/* Puts the trace at its destination. Returns the file that holds it, which after a failure is the gathering
 * file, or NULL if that was empty. */
const char *gs_capture_finish(struct gs_capture *capture);
/* Leaves the destination as it was before the run. */
void gs_capture_abandon(struct gs_capture *capture);

#endif
