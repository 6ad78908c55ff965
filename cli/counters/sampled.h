/* An inventory's `sampled_sources`. They stand apart from its counter sets, since they are no dispatch's own:
 * neither the analysis nor a plan looks at them. */
#ifndef GS_SAMPLED_H
#define GS_SAMPLED_H

#include <jansson.h>

#include "core/buffer.h"
#include "core/sampler/identity.h"

/* Opens each source that suits the device, and writes the key. For the survey's child. */
void gs_write_sampled_sources(struct gs_buffer *out, const struct gs_identity *identity);

/* A line for each source of an inventory. */
void gs_describe_sampled_sources(struct gs_buffer *out, const json_t *inventory);
/* The same with a line for each counter. */
void gs_list_sampled_counters(struct gs_buffer *out, const json_t *inventory);

#endif
