/* fake-counters PASSES COUNT [NAME [GROUPS [SEED]]]: a profiled program with counters that needs no driver.
 *
 * Two queues get COUNT dispatches each. Number N, from 0, takes N + 1 microseconds. Pass P holds the count
 * "pass P", which is SEED + 1000000 * P + 1000 * queue + N, and every pass holds the ratio "level", which is
 * N. The queues take turns in even passes, and come one after the other in odd ones. */
#include <stdio.h>
#include <stdlib.h>

#include "core/counter_values.h"
#include "core/session.h"

static uint64_t passes, count, groups, seed;
static const struct gs_text *name;

static void emit(struct gs_counter_values *values, uint64_t queue, uint64_t number)
{
    static const struct gs_text call = GS_TEXT("vkCmdDispatch"), level = GS_TEXT("level");
    uint64_t pass = gs_settings()->counter_pass == GS_UNSET ? number % passes : gs_settings()->counter_pass;
    struct gs_command command = {.api = &gs_api_vulkan,
                                 .kind = GS_KIND_DISPATCH,
                                 .call = &call,
                                 .name = name,
                                 .queue = queue,
                                 .submit = number,
                                 .flags = GS_HAS_GROUPS,
                                 .groups_x = groups,
                                 .duration_ns = (number + 1) * 1000};
    command.submit_ns = command.start_ns = gs_now_ns();
    command.end_ns = command.start_ns + command.duration_ns;
    char counter[32];
    snprintf(counter, sizeof counter, "pass %u", (unsigned)pass);
    gs_counter_values_clear(values);
    gs_counter_values_add(values, gs_intern_name(counter),
                          (struct gs_value){.as_unsigned = seed + 1000000 * pass + 1000 * queue + number});
    gs_counter_values_add(
        values, &level,
        (struct gs_value){GS_VALUE_DOUBLE, GS_TOTAL_MEAN_OVER_TIME, .as_double = (double)number});
    GS_COUNTER_VALUES_ATTACH(values, &command);
    gs_emit_command(&command, 0, NULL, 0);
}

static bool poll_source(struct gs_source *source)
{
    (void)source;
    if (count)
        gs_post(GS_DEVICE, &(struct gs_device){.counter_passes = passes,
                                               .api = &gs_api_vulkan,
                                               .name = gs_intern_name("Fake GPU")});
    struct gs_counter_values values = {0};
    bool in_turns = gs_settings()->counter_pass % 2 == 0;
    for (uint64_t i = 0; i < 2 * count; i++)
        emit(&values, in_turns ? i % 2 : i < count, in_turns ? i / 2 : i % count);
    gs_counter_values_free(&values);
    count = 0;
    return false;
}

static void abandon(struct gs_source *source, const struct gs_text *reason)
{
    (void)reason;
    poll_source(source);
}

int main(int argc, char **argv)
{
    static struct gs_source source = {.poll = poll_source, .abandon = abandon};
    if (argc < 3)
        return 2;
    passes = strtoull(argv[1], NULL, 10);
    count = strtoull(argv[2], NULL, 10);
    name = gs_intern_name(argc > 3 ? argv[3] : "kernel");
    groups = argc > 4 ? strtoull(argv[4], NULL, 10) : 1;
    seed = argc > 5 ? strtoull(argv[5], NULL, 10) : 0;
    return passes && gs_session_add(&source) ? 0 : 2;
}
