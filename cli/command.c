#include "cli/command.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "core/io.h"

#define CHOICE_LIMIT (GS_OPTION_LIMIT + GS_SETTING_TABLE_SIZE + 1)
/* getopt's codes for options without a letter start here. */
#define FIRST_CODE 256

/* Every option that a verb takes, and where its value goes. */
struct choices {
    struct choice {
        struct gs_option option;
        const struct gs_setting *setting;
        const char **value;
        char dashed_name[64];
    } list[CHOICE_LIMIT];
    size_t count;
    const char *help;
};

int gs_verb_misused(const struct gs_verb *verb, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    gs_say("%s; see `gpustamp %s --help`", message, verb->name);
    return GS_EXIT_TROUBLE;
}

int gs_print(struct gs_buffer *text)
{
    int error = text->failed ? ENOMEM : gs_write_all(STDOUT_FILENO, text->bytes, text->length);
    gs_buffer_free(text);
    /* A reader such as `head` has seen all that it wants. */
    if (!error || error == EPIPE)
        return 0;
    gs_say("cannot write to stdout: %s", strerror(error));
    return GS_EXIT_TROUBLE;
}

static void add_choice(struct choices *choices, struct gs_option option, const char **value)
{
    choices->list[choices->count++] = (struct choice){.option = option, .value = value};
}

/* A verb's own option takes the place of the setting with its name. */
static void add_setting(struct choices *choices, const struct gs_setting *setting, const char **value)
{
    for (size_t i = 0; i < choices->count; i++) {
        if (strcmp(choices->list[i].option.name, setting->name) == 0)
            return;
    }
    struct choice *choice = &choices->list[choices->count];
    add_choice(choices, (struct gs_option){choice->dashed_name, 0, setting->type, setting->help}, value);
    choice->setting = setting;
    snprintf(choice->dashed_name, sizeof choice->dashed_name, "%s", setting->name);
    for (char *c = choice->dashed_name; (c = strchr(c, '_'));)
        *c = '-';
}

static void list_choices(struct choices *choices, struct gs_arguments *arguments)
{
    const struct gs_verb *verb = arguments->verb;
    for (size_t i = 0; i < GS_OPTION_LIMIT && verb->options[i].name; i++)
        add_choice(choices, verb->options[i], &arguments->options[i]);
    for (size_t i = 0; verb->starts_program && i < GS_SETTING_TABLE_SIZE; i++)
        add_setting(choices, &gs_setting_table[i], &arguments->settings[i]);
    add_choice(choices, (struct gs_option){"help", 'h', NULL, "Show this help."}, &choices->help);
}

static int print_help(const struct gs_verb *verb, const struct choices *choices)
{
    struct gs_buffer out = {0};
    gs_buffer_printf(&out, "usage: gpustamp %s %s\n\n%s\noptions:\n", verb->name, verb->synopsis,
                     verb->details);
    for (const struct choice *choice = choices->list; choice < choices->list + choices->count; choice++) {
        const struct gs_option *option = &choice->option;
        gs_buffer_puts(&out, "  ");
        if (option->letter)
            gs_buffer_printf(&out, "-%c, ", option->letter);
        gs_buffer_printf(&out, "--%s%s%s\n      %s", option->name, option->value ? " " : "",
                         option->value ? option->value : "", option->help);
        if (choice->setting && *choice->setting->fallback)
            gs_buffer_printf(&out, " Default: %s.", choice->setting->fallback);
        gs_buffer_puts(&out, "\n");
    }
    gs_buffer_printf(&out, "\nexamples:\n%s", verb->examples);
    return gs_print(&out);
}

/* Fills in getopt's two tables, which start zeroed. */
static void describe_choices(const struct choices *choices, char *letters, struct option *longs)
{
    for (size_t i = 0; i < choices->count; i++) {
        const struct gs_option *option = &choices->list[i].option;
        longs[i] = (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                                   option->letter ? option->letter : FIRST_CODE + (int)i};
        if (option->letter)
            *letters++ = option->letter;
        if (option->letter && option->value)
            *letters++ = ':';
    }
}

static int take_value(const struct gs_verb *verb, const struct choice *choice, const char *value)
{
    struct gs_settings scratch;
    const struct gs_setting *setting = choice->setting;
    const char *expected = setting ? setting->parse(value, (char *)&scratch + setting->offset) : NULL;
    if (expected)
        return gs_verb_misused(verb, "--%s is \"%s\" but must be %s", choice->option.name, value, expected);
    *choice->value = value;
    return 0;
}

static int parse_options(const struct gs_verb *verb, const struct choices *choices, int argc, char **argv)
{
    char letters[2 * CHOICE_LIMIT + 3] = "+:";
    struct option longs[CHOICE_LIMIT + 1] = {{0}};
    describe_choices(choices, letters + 2, longs);
    int status = 0;
    for (int code;
         !status && (code = getopt_long(argc, argv, letters + !verb->starts_program, longs, NULL)) != -1;) {
        size_t i = 0;
        while (i < choices->count && longs[i].val != code)
            i++;
        if (i < choices->count)
            status = take_value(verb, &choices->list[i], optarg ? optarg : "");
        else if (code == ':')
            status = gs_verb_misused(verb, "%s needs a value", argv[optind - 1]);
        else if (optopt > 0 && optopt < FIRST_CODE && strncmp(argv[optind - 1], "--", 2) != 0)
            status = gs_verb_misused(verb, "%s has no option -%c", verb->name, optopt);
        else
            status = gs_verb_misused(verb, "%s has no option %s", verb->name, argv[optind - 1]);
    }
    return status;
}

int gs_verb_dispatch(const struct gs_verb *verb, int argc, char **argv)
{
    struct gs_arguments arguments = {.verb = verb};
    struct choices choices = {0};
    list_choices(&choices, &arguments);
    int status = parse_options(verb, &choices, argc, argv);
    if (status)
        return status;
    if (choices.help)
        return print_help(verb, &choices);
    if (!verb->operand && optind < argc)
        return gs_verb_misused(verb, "%s takes no argument \"%s\"", verb->name, argv[optind]);
    if (verb->operand && optind == argc)
        return gs_verb_misused(verb, "%s needs %s", verb->name, verb->operand);
    arguments.operands = argv + optind;
    return verb->main(&arguments);
}
