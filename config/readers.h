/* The forms that settings come in. The text of a file ends in a NUL that its length leaves out. */
#ifndef GS_READERS_H
#define GS_READERS_H

#include "config/configuration.h"

void gs_read_yaml(struct gs_configuration *configuration, const char *text, size_t length,
                  struct gs_place place);

/* `Name = value` lines, which it cuts up in place. */
void gs_read_lines(struct gs_configuration *configuration, char *text, size_t length, struct gs_place place);

void gs_read_variables(struct gs_configuration *configuration);

/* In Intel's files and variables -1 asks for the default. For a range it is a value: up to 1. */
const char *gs_intel_value(const struct gs_setting *setting, const char *text);

#endif
