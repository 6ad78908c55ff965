/* Documents that derive from the verbs and the settings table. */
#ifndef GS_MANUAL_H
#define GS_MANUAL_H

#include "cli/choices.h"

typedef void gs_manual_writer(struct gs_buffer *out, const struct gs_verb *const *verbs, size_t verb_count);

gs_manual_writer gs_write_man_page, gs_write_completion, gs_write_reference;

/* Whether no earlier setting has this one's type. */
static inline bool gs_introduces_type(const struct gs_setting *setting)
{
    const struct gs_setting *first = gs_setting_table;
    while (first->type != setting->type)
        first++;
    return first == setting;
}

#endif
