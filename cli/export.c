/* gpustamp export: converts and merges traces. */
#include <signal.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/input.h"
#include "cli/replacement.h"
#include "core/io.h"

enum {
    OUTPUT
};

static struct gs_replacement replacement;

static void remove_and_die(int signal_number)
{
    unlink(replacement.temporary);
    raise(signal_number);
}

static void clean_up_when_interrupted(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM};
    struct sigaction action = {.sa_handler = remove_and_die, .sa_flags = (int)SA_RESETHAND}, old;
    for (size_t i = 0; i < GS_COUNT(signals); i++) {
        if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

static bool read_inputs(void *paths, struct gs_sink *sink)
{
    struct gs_inputs inputs;
    bool whole = gs_inputs_open(&inputs, paths) && gs_inputs_read(&inputs, sink);
    gs_inputs_close(&inputs);
    return whole;
}

static int export(const struct gs_arguments *arguments)
{
    const char *path = arguments->options[OUTPUT];
    if (!path)
        return gs_verb_misused(arguments->verb, "export needs -o FILE");
    const struct gs_format *format = gs_destination_format(path);
    if (!format || !gs_spares_inputs(path, arguments->operands))
        return GS_EXIT_TROUBLE;
    clean_up_when_interrupted();
    bool done = gs_replacement_open(&replacement, path, ".part") &&
                gs_encode_to(replacement.fd, path, format, read_inputs, arguments->operands) &&
                gs_replacement_commit(&replacement);
    gs_replacement_discard(&replacement);
    return done ? 0 : GS_EXIT_TROUBLE;
}

const struct gs_verb gs_verb_export = {
    .name = "export",
    .synopsis = "TRACE... -o FILE",
    .summary = "convert and merge traces",
    .details = "Writes the records of all the traces to one file. An existing file is replaced only once\n"
               "the new one is complete, and never if it is one of the traces.\n",
    .examples = "  gpustamp export app.gpustamp -o app.jsonl\n"
                "  gpustamp export rank-*.gpustamp -o all.gpustamp\n",
    .operand = "a trace",
    .options = {[OUTPUT] = {"output", 'o', "FILE", "The file to write. Its extension picks the format."}},
    .main = export,
};
