/* Writes a file beside its destination and renames it there, so that a failure keeps the old one. Functions
 * that return false or NULL have said why. */
#ifndef GS_REPLACEMENT_H
#define GS_REPLACEMENT_H

#include <limits.h>

#include "core/sink.h"

struct gs_replacement {
    const char *path;         /* as the user gave it */
    char target[PATH_MAX];    /* with symbolic links followed, so that they survive */
    char temporary[PATH_MAX]; /* absolute; empty once it is gone */
    int fd;                   /* reads and appends */
};

/* The format that a destination's extension picks. */
const struct gs_format *gs_destination_format(const char *path);
/* Whether two paths lead to one existing file. */
bool gs_same_file(const char *a, const char *b);
/* Whether writing `path` leaves all these alone. They end with NULL. */
bool gs_spares_inputs(const char *path, char *const *inputs);
/* Says that `path` cannot be written. Returns false. */
bool gs_cannot_write(const char *path, int error);

/* Opens a file without a name in the temporary folder, to read and append. -1 and errno on failure. */
int gs_open_spool(void);

/* The new file's name ends in `suffix`, and it gets the permissions of the old one. */
bool gs_replacement_open(struct gs_replacement *replacement, const char *path, const char *suffix);
/* Closes the new file and puts it in place, or removes it on failure. */
bool gs_replacement_commit(struct gs_replacement *replacement);
void gs_replacement_discard(struct gs_replacement *replacement);

/* Passes records to the sink. Returns false, having said why, when some could not be had. */
typedef bool gs_producer(void *context, struct gs_sink *sink);

/* Appends all that the producer gives to an open file. */
bool gs_encode_to(int fd, const char *path, const struct gs_format *format, gs_producer *produce,
                  void *context);

#endif
