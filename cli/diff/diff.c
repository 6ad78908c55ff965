/* gpustamp diff: what changed between two traces, and whether the runs support it. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/diff/writers.h"
#include "core/io.h"

#define EXIT_REGRESSED 1

enum {
    FAIL_ABOVE,
    MIN_SHARE,
    WARM_UP,
    ALL,
    MARKDOWN,
    JSON
};

/* Leaves `share` alone if the option is absent. Returns false after saying why. */
static bool read_percent(const struct gs_arguments *arguments, size_t option, unsigned most, double *share)
{
    const char *text = arguments->options[option];
    if (!text)
        return true;
    char *end;
    double percent = strtod(text, &end);
    *share = percent / 100;
    if (end > text && end == text + strspn(text, "0123456789.") && (!*end || strcmp(end, "%") == 0) &&
        percent <= most)
        return true;
    gs_verb_misused(arguments->verb, "--%s takes a percentage from 0 to %u, not \"%s\"",
                    arguments->verb->options[option].name, most, text);
    return false;
}

static bool read_side(struct gs_side *side, char *path, double warm_up_share)
{
    if (!gs_side_read(side, path, warm_up_share))
        return false;
    if (!side->timed)
        gs_say("%s has no timed command to compare", path);
    return side->timed != 0;
}

static bool compare(struct gs_comparison *comparison)
{
    bool done = gs_pair_kernels(comparison) && gs_make_series(comparison) && gs_judge(comparison) &&
                gs_conclude(comparison);
    if (!done)
        gs_say("out of memory");
    return done;
}

/* A job that sends the output to a file still shows in its log why the gate decided nothing. */
static void explain_undecided(const struct gs_comparison *comparison)
{
    GS_EACH (note, &comparison->notes, const struct gs_note) {
        if (note->is_obstacle)
            gs_say("cannot judge: %s%s%s", note->message->bytes, note->detail ? ": " : "",
                   note->detail ? note->detail->bytes : "");
    }
    if (comparison->outcome == GS_INCONCLUSIVE)
        gs_say("inconclusive: %s", comparison->conclusion.bytes);
}

static int present(const struct gs_comparison *comparison, const struct gs_arguments *arguments)
{
    static const int statuses[] = {[GS_FAILED] = EXIT_REGRESSED, [GS_INCOMPARABLE] = GS_EXIT_TROUBLE};
    struct gs_buffer out = {0};
    if (arguments->options[JSON])
        gs_diff_write_json(&out, comparison);
    else if (arguments->options[MARKDOWN])
        gs_diff_write_markdown(&out, comparison);
    else
        gs_diff_write_text(&out, comparison, gs_terminal_of(STDOUT_FILENO));
    int status = gs_print(&out);
    if (status || !comparison->gates)
        return status;
    explain_undecided(comparison);
    return statuses[comparison->outcome];
}

static void release(struct gs_comparison *comparison)
{
    GS_EACH (pair, &comparison->pairs, struct gs_pair)
        gs_pair_free(pair);
    gs_pair_free(&comparison->total);
    gs_buffer_free(&comparison->pairs);
    gs_buffer_free(&comparison->notes);
    gs_buffer_free(&comparison->conclusion);
    for (size_t side = 0; side < GS_SIDES; side++)
        gs_side_free(&comparison->sides[side]);
}

static int diff(const struct gs_arguments *arguments)
{
    char **paths = arguments->operands;
    if (!paths[1] || paths[2])
        return gs_verb_misused(arguments->verb, "diff takes two traces; cat joins several runs into one");
    if (arguments->options[JSON] && arguments->options[MARKDOWN])
        return gs_verb_misused(arguments->verb, "--json cannot go with --markdown");
    struct gs_comparison comparison = {.gates = arguments->options[FAIL_ABOVE] != NULL,
                                       .shows_all = arguments->options[ALL] != NULL,
                                       .least_share = 0.01};
    double warm_up_share = 0.1;
    bool ready = read_percent(arguments, FAIL_ABOVE, 100000, &comparison.limit) &&
                 read_percent(arguments, MIN_SHARE, 50, &comparison.least_share) &&
                 read_percent(arguments, WARM_UP, 100, &warm_up_share) &&
                 read_side(&comparison.sides[GS_BEFORE], paths[GS_BEFORE], warm_up_share) &&
                 read_side(&comparison.sides[GS_AFTER], paths[GS_AFTER], warm_up_share) &&
                 compare(&comparison);
    int status = ready ? present(&comparison, arguments) : GS_EXIT_TROUBLE;
    release(&comparison);
    return status;
}

const struct gs_verb gs_verb_diff = {
    .name = "diff",
    .synopsis = "BEFORE AFTER [--fail-above PERCENT] [--markdown | --json] [OPTION]...",
    .summary = "show what changed between two traces, and fail on a regression",
    .details = "Pairs kernels by name and variant, and gives each change a confidence interval from the\n"
               "differences between runs. Record both traces with run --repeat: with one run on a side,\n"
               "only a change of over 1.5 times counts.\n",
    .examples = "  gpustamp diff before.gpustamp after.gpustamp --fail-above 5\n"
                "  gpustamp diff before.gpustamp after.gpustamp --markdown > comment.md\n",
    .operand = "two traces",
    .options =
        {[FAIL_ABOVE] = {"fail-above", 0, "PERCENT",
                         "Exit 1 if the runs show a kernel or the total to be slower by more than this, "
                         "and 2 if the traces are lossy or differ in device or mode."},
         [MIN_SHARE] = {"min-share", 0, "PERCENT",
                        "Judge kernels with less of the GPU's time only in the total. The default is 1."},
         [WARM_UP] = {"warm-up", 0, "PERCENT",
                      "Skip this many of each kernel's first calls. The default is 10."},
         [ALL] = {"all", 0, NULL, "List the small kernels too."},
         [MARKDOWN] = {"markdown", 0, NULL, "Write Markdown."},
         [JSON] = {"json", 0, NULL, "Write JSON."}},
    .main = diff,
};
