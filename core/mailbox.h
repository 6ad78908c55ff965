/* Rare records and loss counts on their way from the program's threads to the worker. gs_post and gs_lose put
 * them in. */
#ifndef GS_MAILBOX_H
#define GS_MAILBOX_H

#include <stdatomic.h>

#include "core/sink.h"

/* Whether a record waits that the next command may refer to. */
extern atomic_bool gs_mailbox_describes;

bool gs_mailbox_has_losses(void);
bool gs_loss_is_of_commands(const struct gs_loss *loss);
/* Passes everything on, oldest first. */
void gs_mailbox_drain(struct gs_sink *sink);
/* For a forked child, in which the lock may belong to a thread that is gone. */
void gs_mailbox_forget(void);

#endif
