/* Bash completion: completion.bash, and the tables that it asks. */
#include "cli/manual.h"

static const unsigned char script[] = {
#include "completion.bash.bytes"
};

static void write_verb(struct gs_buffer *out, const struct gs_verb *verb, const struct gs_choices *choices)
{
    gs_buffer_printf(out, "    %s) program=%s options='", verb->name, verb->starts_program ? "1" : "''");
    for (const struct gs_choice *choice = choices->list; choice->option.name; choice++) {
        gs_buffer_printf(out, " %s", choice->dashed.name);
    }
    gs_buffer_puts(out, "' ;;\n");
}

static void write_value(struct gs_buffer *out, const struct gs_choice *choice)
{
    const struct gs_value_type *type = choice->setting ? choice->setting->type : NULL;
    if (gs_choice_is_flag(choice)) {
        gs_buffer_puts(out, "takes=flag words='0 1'");
    } else if (type && type->words) {
        gs_buffer_printf(out, "takes=%s words='", type->is_list ? "list" : "word");
        for (const char *const *word = type->words; *word; word++)
            gs_buffer_printf(out, " %s", *word);
        gs_buffer_puts(out, "'");
    } else {
        bool is_file = type ? type->is_text && !type->is_list : strcmp(choice->option.value, "FILE") == 0;
        gs_buffer_puts(out, is_file ? "takes=path" : "takes=text");
    }
}

static void write_options(struct gs_buffer *out, const struct gs_verb *verb, const struct gs_choices *choices)
{
    for (const struct gs_choice *choice = choices->list; choice->option.name; choice++) {
        if (!choice->option.value)
            continue;
        gs_buffer_printf(out, "    %s%s", verb->name, choice->dashed.name);
        if (choice->option.letter)
            gs_buffer_printf(out, " | %s-%c", verb->name, choice->option.letter);
        gs_buffer_puts(out, ") ");
        write_value(out, choice);
        gs_buffer_puts(out, " ;;\n");
    }
}

void gs_write_completion(struct gs_buffer *out, const struct gs_verb *const *verbs, size_t verb_count)
{
    struct gs_choices choices;
    gs_buffer_append(out, script, sizeof script);
    gs_buffer_puts(out, "\n_gpustamp_verbs() {\n    verbs='help");
    for (size_t i = 0; i < verb_count; i++)
        gs_buffer_printf(out, " %s", verbs[i]->name);
    gs_buffer_puts(out, "'\n}\n\n_gpustamp_verb() {\n    case $1 in\n");
    for (size_t i = 0; i < verb_count; i++) {
        gs_choices_list(&choices, verbs[i]);
        write_verb(out, verbs[i], &choices);
    }
    gs_buffer_puts(out, "    esac\n}\n\n_gpustamp_option() {\n    case $1$2 in\n");
    for (size_t i = 0; i < verb_count; i++) {
        gs_choices_list(&choices, verbs[i]);
        write_options(out, verbs[i], &choices);
    }
    gs_buffer_puts(out, "    esac\n}\n");
}
