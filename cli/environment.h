/* The variables that make both loaders bring the profiler into a program and its children. */
#ifndef GS_ENVIRONMENT_H
#define GS_ENVIRONMENT_H

#include <limits.h>
#include <stdbool.h>

struct gs_environment {
    char vendors[PATH_MAX]; /* a private folder for the OpenCL loader; empty until it is made */
};

/* Changes this process's environment, for the program to inherit. Returns false after saying why. */
bool gs_environment_enter(struct gs_environment *environment);
/* Removes the private folder. A process that starts OpenCL after this finds no driver. */
void gs_environment_leave(struct gs_environment *environment);

#endif
