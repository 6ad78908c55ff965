#include "cli/doctor/finding.h"

#include <stdarg.h>
#include <stdio.h>

#include "cli/command.h"

static unsigned counts[GS_LEVEL_COUNT];
static int print_status;

static void print(struct gs_buffer *line)
{
    if (print_status)
        gs_buffer_free(line);
    else
        print_status = gs_print(line);
}

void gs_finding(enum gs_level level, const char *format, ...)
{
    static const char *const tags[GS_LEVEL_COUNT] = {
        [GS_FINE] = "ok       ",    [GS_NOTE] = "note     ",        [GS_WARNING] = "warning  ",
        [GS_PROBLEM] = "problem  ", [GS_REMEDY] = "         fix: ", [GS_DETAIL] = "         ",
    };
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    struct gs_buffer line = {0};
    gs_buffer_puts(&line, tags[level]);
    gs_buffer_printable(&line, message, strlen(message), SIZE_MAX);
    gs_buffer_puts(&line, "\n");
    print(&line);
    counts[level]++;
}

int gs_findings_conclude(unsigned working_devices)
{
    unsigned problems = counts[GS_PROBLEM];
    struct gs_buffer line = {0};
    if (problems)
        gs_buffer_printf(&line, "\n%u problem%s to mend.\n", problems, problems == 1 ? "" : "s");
    else
        gs_buffer_printf(&line, "\nProfiling works on %u device%s.\n", working_devices,
                         working_devices == 1 ? "" : "s");
    print(&line);
    return print_status ? print_status : problems != 0;
}
