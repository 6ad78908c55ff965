#include "cli/command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/choices.h"
#include "core/io.h"
#include "core/phrases.h"

#define HELP_COLUMNS 100

struct parser {
    struct gs_arguments arguments;
    struct gs_choices choices;
    char **next; /* the first word not yet read */
    bool wants_help;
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

static int print_help(const struct gs_verb *verb, const struct gs_choices *choices)
{
    struct gs_buffer out = {0}, help = {0};
    gs_buffer_printf(&out, "usage: gpustamp %s%s%s\n\n%s\noptions:\n", verb->name, *verb->synopsis ? " " : "",
                     verb->synopsis, verb->details);
    for (const struct gs_choice *choice = choices->list; choice->option.name; choice++) {
        const struct gs_setting *setting = choice->setting;
        gs_buffer_puts(&out, "  ");
        gs_choice_usage(&out, choice);
        gs_buffer_clear(&help);
        gs_buffer_printf(&help, "%s", choice->option.help);
        if (setting && !gs_choice_is_flag(choice) && setting->type != &gs_value_TEXT &&
            !setting->type->is_path)
            gs_buffer_printf(&help, " %s", setting->type->help);
        if (setting && *setting->fallback)
            gs_buffer_printf(&help, " Default: %s.", setting->fallback);
        size_t from = out.length;
        gs_buffer_printf(&out, "\n      %s\n", help.failed ? choice->option.help : help.bytes);
        gs_wrap(&out, from, HELP_COLUMNS);
    }
    gs_buffer_free(&help);
    gs_buffer_printf(&out, "\nexamples:\n%s", verb->examples);
    return gs_print(&out);
}

static const struct gs_choice *find_long(const struct gs_choices *choices, const char *name, size_t length)
{
    for (const struct gs_choice *choice = choices->list; choice->option.name; choice++) {
        if (gs_spelled_like(name, length, choice->option.name))
            return choice;
    }
    return NULL;
}

static int take(struct parser *parser, const struct gs_choice *choice, const char *value)
{
    size_t index = (size_t)(choice - parser->choices.list);
    if (choice->setting)
        parser->arguments.settings[choice->setting - gs_setting_table] = value;
    else if (index == parser->choices.count - 1)
        parser->wants_help = true;
    else
        parser->arguments.options[index] = value;
    return 0;
}

/* Whether the word after a flag is its value. It may be the program, even one called `true` or `yes`. */
static bool flag_has_value(const struct parser *parser)
{
    const char *word = parser->next[0];
    if (!word || *word == '-')
        return false;
    const char *after = parser->next[1];
    if (!parser->arguments.verb->starts_program || (after && strcmp(after, "--") == 0 && !strchr(word, '/')))
        return true;
    bool on;
    return !*word || (!gs_parse_FLAG(word, &on) && (after || strspn(word, "01")));
}

/* `attached` is the value in the option's own word, or NULL. */
static int take_with_value(struct parser *parser, const struct gs_choice *choice, const char *word,
                           const char *attached)
{
    const struct gs_verb *verb = parser->arguments.verb;
    if (!choice->option.value)
        return attached ? gs_verb_misused(verb, "%s takes no value", choice->dashed.name)
                        : take(parser, choice, "");
    if (attached)
        return take(parser, choice, attached);
    if (gs_choice_is_flag(choice) && !flag_has_value(parser))
        return take(parser, choice, "1");
    if (!*parser->next || strcmp(*parser->next, "--") == 0)
        return gs_verb_misused(verb, "%s needs a value", word);
    return take(parser, choice, *parser->next++);
}

static int parse_long(struct parser *parser, const char *word)
{
    const char *name = word + 2;
    size_t length = strcspn(name, "=");
    const struct gs_choice *choice = find_long(&parser->choices, name, length);
    if (choice)
        return take_with_value(parser, choice, word, name[length] ? name + length + 1 : NULL);
    choice = strncmp(name, "no-", 3) == 0 ? find_long(&parser->choices, name + 3, strlen(name + 3)) : NULL;
    if (choice && gs_choice_is_flag(choice))
        return take(parser, choice, "0");
    struct gs_nearest nearest = {.given = name, .length = length};
    for (const struct gs_choice *other = parser->choices.list; other->option.name; other++) {
        gs_nearest_consider(&nearest, other->option.name);
    }
    const struct gs_verb *verb = parser->arguments.verb;
    return gs_verb_misused(verb, "%s has no option --%.*s; the nearest is %s", verb->name, (int)length, name,
                           gs_setting_option(nearest.name).name);
}

static int parse_letter(struct parser *parser, const char *word)
{
    for (const struct gs_choice *choice = parser->choices.list; choice->option.name; choice++) {
        if (choice->option.letter == word[1])
            return take_with_value(parser, choice, word, word[2] ? word + 2 : NULL);
    }
    const struct gs_verb *verb = parser->arguments.verb;
    return gs_verb_misused(verb, "%s has no option -%c", verb->name, word[1]);
}

/* Not getopt, which can neither match other spellings nor leave a flag's value optional. Moves the operands
 * to the front of the words. */
static int parse_words(struct parser *parser)
{
    char **operand = parser->arguments.operands = parser->next;
    int status = 0;
    for (bool options_ended = false; !status && *parser->next;) {
        char *word = *parser->next++;
        if (options_ended || word[0] != '-' || !word[1]) {
            if (parser->arguments.verb->starts_program) {
                parser->arguments.operands = parser->next - 1;
                parser->arguments.after_dashes = options_ended;
                return 0;
            }
            *operand++ = word;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else {
            status = word[1] == '-' ? parse_long(parser, word) : parse_letter(parser, word);
        }
    }
    *operand = NULL;
    return status;
}

int gs_verb_dispatch(const struct gs_verb *verb, char **words)
{
    struct parser parser = {.arguments.verb = verb, .next = words};
    gs_choices_list(&parser.choices, verb);
    int status = parse_words(&parser);
    if (status)
        return status;
    if (parser.wants_help)
        return print_help(verb, &parser.choices);
    const char *operand = parser.arguments.operands[0];
    if (!verb->operand && operand)
        return gs_verb_misused(verb, "%s takes no argument \"%s\"", verb->name, operand);
    if (verb->operand && !operand)
        return gs_verb_misused(verb, "%s needs %s", verb->name, verb->operand);
    return verb->main(&parser.arguments);
}
