/* Every option that a verb takes: its own, the settings, and --help. */
#ifndef GS_CHOICES_H
#define GS_CHOICES_H

#include "cli/command.h"

struct gs_choice {
    struct gs_option option;
    const struct gs_setting *setting;  /* or NULL */
    struct gs_setting_spelling dashed; /* with its two dashes */
};

/* The verb's own come first, in their order, and --help last; then one without a name. */
struct gs_choices {
    struct gs_choice list[GS_OPTION_LIMIT + GS_SETTING_TABLE_SIZE + 2];
    size_t count;
};

void gs_choices_list(struct gs_choices *choices, const struct gs_verb *verb);

/* A flag works as a switch, and takes a value too. */
static inline bool gs_choice_is_flag(const struct gs_choice *choice)
{
    return choice->setting && choice->setting->type == &gs_value_FLAG;
}

/* Such as "-o, --output FILE". */
void gs_choice_usage(struct gs_buffer *out, const struct gs_choice *choice);

#endif
