#include "cli/choices.h"

static void add(struct gs_choices *choices, struct gs_option option, const struct gs_setting *setting)
{
    choices->list[choices->count++] = (struct gs_choice){option, setting, gs_setting_option(option.name)};
}

/* A verb's own option takes the place of the setting with its name. */
static void add_setting(struct gs_choices *choices, const struct gs_setting *setting)
{
    for (size_t i = 0; i < choices->count; i++) {
        if (strcmp(choices->list[i].option.name, setting->name) == 0)
            return;
    }
    add(choices, (struct gs_option){setting->name, 0, setting->type->name, setting->help}, setting);
}

void gs_choices_list(struct gs_choices *choices, const struct gs_verb *verb)
{
    *choices = (struct gs_choices){0};
    for (size_t i = 0; i < GS_OPTION_LIMIT && verb->options[i].name; i++)
        add(choices, verb->options[i], NULL);
    for (size_t i = 0; verb->takes_settings && i < GS_SETTING_TABLE_SIZE; i++)
        add_setting(choices, &gs_setting_table[i]);
    add(choices, (struct gs_option){"help", 'h', NULL, "Show this help."}, NULL);
}

void gs_choice_usage(struct gs_buffer *out, const struct gs_choice *choice)
{
    if (choice->option.letter)
        gs_buffer_printf(out, "-%c, ", choice->option.letter);
    gs_buffer_printf(out, "%s", choice->dashed.name);
    if (choice->option.value)
        gs_buffer_printf(out, gs_choice_is_flag(choice) ? "[=%s]" : " %s", choice->option.value);
}
