/* The variables that make both loaders bring the profiler into a program and its children. */
#ifndef GS_ENVIRONMENT_H
#define GS_ENVIRONMENT_H

#include <limits.h>
#include <stdbool.h>

/* The folder that holds this program's bin/, somewhere in `storage`. Returns NULL after saying why. */
const char *gs_own_prefix(char storage[PATH_MAX]);

/* Changes this process's environment, for the program to inherit. Returns false after saying why. */
bool gs_environment_enter(void);

#endif
