#include <fcntl.h>
#include <unistd.h>

#include "cli/manual.h"
#include "core/io.h"

static const struct gs_verb *const verbs[] = {
    &gs_verb_run,      &gs_verb_report,  &gs_verb_export, &gs_verb_diff,     &gs_verb_top,   &gs_verb_probe,
    &gs_verb_counters, &gs_verb_analyze, &gs_verb_oa,     &gs_verb_settings, &gs_verb_doctor};

static int print_help(void)
{
    struct gs_buffer out = {0};
    gs_buffer_puts(&out, "usage: gpustamp COMMAND [ARGUMENT]...\n"
                         "       gpustamp --help | --version | --generate man|bash|markdown\n\n"
                         "A GPU profiler for Vulkan and OpenCL programs.\n\ncommands:\n");
    for (size_t i = 0; i < GS_COUNT(verbs); i++)
        gs_buffer_printf(&out, "  %-8s %s\n", verbs[i]->name, verbs[i]->summary);
    gs_buffer_puts(&out, "\nexamples:\n");
    for (size_t i = 0; i < GS_COUNT(verbs); i++)
        gs_buffer_printf(&out, "%.*s\n", (int)strcspn(verbs[i]->examples, "\n"), verbs[i]->examples);
    gs_buffer_puts(&out, "\n`gpustamp COMMAND --help` describes a command.\n");
    return gs_print(&out);
}

static int print_version(void)
{
    struct gs_buffer out = {0};
    gs_buffer_puts(&out, "gpustamp " GS_VERSION "\n");
    return gs_print(&out);
}

static int generate(const char *form)
{
    static const struct {
        const char *form;
        gs_manual_writer *write;
    } writers[] = {
        {"man", gs_write_man_page}, {"bash", gs_write_completion}, {"markdown", gs_write_reference}};
    for (size_t i = 0; form && i < GS_COUNT(writers); i++) {
        if (strcmp(form, writers[i].form) == 0) {
            struct gs_buffer out = {0};
            writers[i].write(&out, verbs, GS_COUNT(verbs));
            return gs_print(&out);
        }
    }
    gs_say("--generate needs man, bash or markdown");
    return GS_EXIT_TROUBLE;
}

static int dispatch(const char *name, char **words)
{
    struct gs_nearest nearest = {.given = name, .length = strlen(name)};
    for (size_t i = 0; i < GS_COUNT(verbs); i++) {
        if (strcmp(name, verbs[i]->name) == 0)
            return gs_verb_dispatch(verbs[i], words);
        gs_nearest_consider(&nearest, verbs[i]->name);
    }
    gs_say("there is no command \"%s\"; the nearest is %s; see `gpustamp --help`", name, nearest.name);
    return GS_EXIT_TROUBLE;
}

/* A trace must not become stderr. The stand-ins refuse writes and close on exec, so the streams stay closed
 * for us and for the program. */
static void occupy_closed_streams(void)
{
    int fd;
    do
        fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0)
        close(fd);
}

int main(int argc, char **argv)
{
    occupy_closed_streams();
    if (argc < 2) {
        gs_say("a command is needed; see `gpustamp --help`");
        return GS_EXIT_TROUBLE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0)
        return argc > 2 ? dispatch(argv[2], (char *[]){"--help", NULL}) : print_help();
    if (strcmp(argv[1], "--version") == 0)
        return print_version();
    if (strcmp(argv[1], "--generate") == 0)
        return generate(argv[2]);
    return dispatch(argv[1], argv + 2);
}
