/* Tells a signal that was sent to the launcher alone from one that its whole process group got, and so the
 * program too. Nothing in a signal says which it was, so an idle process in the group keeps them pending. */
#ifndef GS_WITNESS_H
#define GS_WITNESS_H

#include <stdbool.h>
#include <sys/types.h>

struct gs_witness {
    pid_t pid;
    int socket;
};

/* The signals of interest must be blocked. `last_argument` is the last of the launcher's own argv. A witness
 * that could not start sees nothing. */
struct gs_witness gs_witness_start(const char *last_argument);
/* Whether the witness got this signal since it was last asked. */
bool gs_witness_saw(const struct gs_witness *witness, int signal_number);
void gs_witness_stop(struct gs_witness *witness);

#endif
