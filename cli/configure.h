/* The settings as the command line sees them, and how a program comes to see the same. */
#ifndef GS_CONFIGURE_H
#define GS_CONFIGURE_H

#include "cli/command.h"
#include "config/configuration.h"

/* Reads every source, the verb's options last, and says what is wrong with them. */
void gs_configure(struct gs_configuration *configuration, const struct gs_arguments *arguments);

/* Changes this process's environment, so that a program gets these settings in whatever folder it runs.
 * Returns false after saying why. */
bool gs_configure_children(const struct gs_configuration *configuration);

#endif
