/* gpustamp run: the launcher, for one run or many. */
#include "cli/launcher.h"
#include "cli/repeat.h"

enum {
    OUTPUT,
    REPLAY,
    REPEAT
};

static int run(const struct gs_arguments *arguments)
{
    static struct gs_launcher launcher;
    static const struct gs_replay every_pass = {&launcher.configuration, &launcher.launch};
    unsigned runs = arguments->options[REPEAT] ? gs_repeat_parse(arguments->options[REPEAT]) : 1;
    if (!runs)
        return gs_verb_misused(arguments->verb, "--repeat takes a number from 1 to %d, not \"%s\"",
                               GS_REPEAT_LIMIT, arguments->options[REPEAT]);
    if (!gs_launcher_init(&launcher, arguments, arguments->options[OUTPUT]))
        return GS_EXIT_TROUBLE;
    launcher.runs = runs;
    launcher.replay = arguments->options[REPLAY] ? &every_pass : NULL;
    return gs_launcher_run(&launcher);
}

const struct gs_verb gs_verb_run = {
    .name = "run",
    .synopsis = "[-o FILE] [--repeat N] [--replay] [--SETTING VALUE]... [--] PROGRAM [ARGUMENT]...",
    .summary = "profile a program",
    .details = "Times the Vulkan and OpenCL commands of a program and of all its child processes, prints a\n"
               "summary on stderr and exits as the program did. Without -o, the output setting names\n"
               "the trace, by default PROGRAM-PID.gpustamp, and no file is overwritten.\n",
    .examples = "  gpustamp run -o app.gpustamp -- ./app --frames 100\n"
                "  gpustamp run --print-timestamp-packet-contents clpeak\n"
                "  gpustamp run --kinds dispatch --frames 10-20 --isolate -- ./game\n"
                "  gpustamp run --repeat 7 -o before.gpustamp -- ./app\n"
                "  mpirun -n 4 gpustamp run -o rank-%r.gpustamp -- ./solver\n",
    .operand = "a program",
    .options =
        {[OUTPUT] = GS_OUTPUT_OPTION,
         [REPLAY] = {"replay", 0, NULL,
                     "Run the program once for each pass that the counters need, and merge them by command."},
         [REPEAT] = {"repeat", 0, "N",
                     "Run the program N times into one trace, so that diff can tell a change from drift. "
                     "A run that fails is the last."}},
    .takes_settings = true,
    .starts_program = true,
    .main = run,
};
