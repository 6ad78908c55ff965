/* Why a run left no record, judged from the settings, the program's end and its file. */
#ifndef GS_NOTHING_CAPTURED_H
#define GS_NOTHING_CAPTURED_H

#include "config/configuration.h"
#include "core/buffer.h"

/* Says the likely reasons and their remedies on stderr. `status` is from waitpid. */
void gs_explain_nothing_captured(const struct gs_configuration *configuration, char *const *command,
                                 int status);

/* Appends the settings in force that leave work out, each with its source. False if there is none. */
bool gs_describe_filters(struct gs_buffer *text, const struct gs_configuration *configuration);

#endif
