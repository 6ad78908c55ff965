/* The variables that make both loaders bring the profiler into a program and its children. */
#ifndef GS_ENVIRONMENT_H
#define GS_ENVIRONMENT_H

#include <stdbool.h>

/* Changes this process's environment, for the program to inherit. Returns false after saying why. */
bool gs_environment_enter(void);

#endif
