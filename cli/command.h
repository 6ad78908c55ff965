/* A command of the command line. Its description drives option parsing and --help alike. */
#ifndef GS_COMMAND_H
#define GS_COMMAND_H

#include "config/settings.h"
#include "core/buffer.h"

/* For bad usage, and for files that cannot be read or written. */
#define GS_EXIT_TROUBLE 2
#define GS_OPTION_LIMIT 16

struct gs_option {
    const char *name;
    char letter;       /* 0 for none */
    const char *value; /* what help calls it; NULL for a switch */
    const char *help;
};

struct gs_arguments {
    const struct gs_verb *verb;
    const char *options[GS_OPTION_LIMIT];        /* by position in the verb's; "" for a switch that is on */
    const char *settings[GS_SETTING_TABLE_SIZE]; /* by position in the settings table; unchecked */
    char **operands;                             /* at least one if the verb takes any, then NULL */
    bool after_dashes;                           /* "--" came before the program */
};

struct gs_verb {
    const char *name, *synopsis, *summary, *details, *examples;
    const char *operand; /* what is missing when there is none; NULL for a verb that takes none */
    struct gs_option options[GS_OPTION_LIMIT];
    bool takes_settings; /* as options */
    bool starts_program; /* leaves all from the first operand on alone */
    int (*main)(const struct gs_arguments *arguments);
};

extern const struct gs_verb gs_verb_run, gs_verb_report, gs_verb_export, gs_verb_diff, gs_verb_top,
    gs_verb_settings, gs_verb_doctor, gs_verb_probe, gs_verb_counters, gs_verb_analyze, gs_verb_oa;

/* `words` are those after the verb's name, then NULL. Returns the exit status. */
int gs_verb_dispatch(const struct gs_verb *verb, char **words);

/* Says what is wrong and where help is. Returns GS_EXIT_TROUBLE. */
__attribute__((format(printf, 2, 3))) int gs_verb_misused(const struct gs_verb *verb, const char *format,
                                                          ...);

/* Writes the text to stdout and frees it. Returns the exit status. */
int gs_print(struct gs_buffer *text);

#endif
