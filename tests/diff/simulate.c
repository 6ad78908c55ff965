/* simulate-runs SEED RUNS KERNELS COMMON OWN FIRST OTHERS: a native trace of made-up runs, on stdout.
 *
 * COMMON and OWN are the deviations, in percent, of the drift that a run's kernels share and of each one's
 * own. One run in ten drifts three times as far. FIRST and OTHERS make kernels slower by that percentage.
 * Each kernel has two sizes and a slow first call; calls vary by 10%, and one in twenty is held up for up to
 * ten times its length. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/io.h"
#include "core/sink.h"

#define CALLS 40

static unsigned short state[3];
static uint64_t now_ns = 1;

static double normal(void)
{
    double radius = sqrt(-2 * log(1 - erand48(state)));
    return radius * cos(2 * M_PI * erand48(state));
}

static double drift(double percent)
{
    double reach = erand48(state) < 0.1 ? 3 : 1;
    return exp(normal() * reach * percent / 100);
}

static void write_kernel(struct gs_sink *sink, unsigned kernel, double factor)
{
    char name[16];
    snprintf(name, sizeof name, "k%u", kernel);
    struct gs_command command = {.name = gs_intern_name(name),
                                 .api = &gs_api_vulkan,
                                 .kind = GS_KIND_DISPATCH,
                                 .flags = GS_HAS_GROUPS};
    for (unsigned call = 0; call < CALLS; call++) {
        command.groups_x = call % 2 ? 64 : 8;
        double ns = 1000 * (1 + (kernel + 1) % 3) * factor * (double)command.groups_x * exp(0.1 * normal());
        if (erand48(state) < 0.05)
            ns *= 1 + 10 * erand48(state);
        command.duration_ns = (uint64_t)(call ? ns : 20 * ns);
        command.submit_ns = command.start_ns = now_ns;
        command.end_ns = now_ns += command.duration_ns;
        sink->write(sink, GS_COMMAND, &command);
    }
}

static int deliver(void *unused, const void *bytes, size_t length)
{
    (void)unused;
    return gs_write_all(STDOUT_FILENO, bytes, length);
}

int main(int argc, char **argv)
{
    enum {
        SEED = 1,
        RUNS,
        KERNELS,
        COMMON,
        OWN,
        FIRST,
        OTHERS,
        WORDS
    };
    struct gs_encoder *encoder = argc == WORDS ? gs_encoder_create(&gs_format_native, deliver, NULL) : NULL;
    if (!encoder)
        return 2;
    double given[WORDS];
    for (int i = SEED; i < WORDS; i++)
        given[i] = strtod(argv[i], NULL);
    uint64_t seed = gs_hash(argv[SEED], strlen(argv[SEED]));
    memcpy(state, &seed, sizeof state);
    struct gs_sink *sink = &encoder->sink;
    for (uint64_t run = 1; run <= (uint64_t)given[RUNS]; run++) {
        sink->write(sink, GS_PROCESS, &(struct gs_process){.pid = run, .id = run, .run = run});
        double common = drift(given[COMMON]);
        for (unsigned kernel = 0; kernel < (unsigned)given[KERNELS]; kernel++)
            write_kernel(sink, kernel,
                         common * drift(given[OWN]) * (1 + given[kernel ? OTHERS : FIRST] / 100));
        sink->write(sink, GS_END, &(struct gs_end){now_ns++});
    }
    return gs_encoder_close(encoder) != 0;
}
