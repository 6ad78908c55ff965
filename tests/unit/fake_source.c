#include "tests/unit/fake_source.h"

static void emit(struct fake_source *fake, const struct gs_text *unmeasured)
{
    static const struct gs_text call = GS_TEXT("clEnqueueNDRangeKernel");
    uint64_t number = fake->emitted, now_ns = gs_now_ns(), duration_ns = (number + 1) * 1000;
    struct gs_command command = {.api = &gs_api_opencl,
                                 .kind = GS_KIND_DISPATCH,
                                 .call = &call,
                                 .name = fake->name,
                                 .submit = number,
                                 .submit_ns = now_ns,
                                 .unmeasured = unmeasured};
    struct gs_packet packet = {now_ns, now_ns + duration_ns, 0, duration_ns};
    if (!unmeasured) {
        command.start_ns = packet.global_start;
        command.end_ns = packet.global_end;
        command.duration_ns = duration_ns;
    }
    gs_emit_command(&command, 0, &packet, !unmeasured);
    fake->emitted++;
}

static bool poll_source(struct gs_source *source)
{
    struct fake_source *fake = GS_CONTAINER(source, struct fake_source, source);
    bool busy = fake->emitted < fake->submitted;
    while (fake->emitted < fake->finished)
        emit(fake, NULL);
    return busy;
}

static void abandon(struct gs_source *source, const struct gs_text *reason)
{
    struct fake_source *fake = GS_CONTAINER(source, struct fake_source, source);
    while (fake->emitted < fake->submitted)
        emit(fake, reason);
}

bool fake_source_start(struct fake_source *fake, const char *name)
{
    *fake = (struct fake_source){.source = {.poll = poll_source, .abandon = abandon},
                                 .name = gs_intern_name(name)};
    return gs_session_add(&fake->source);
}

void fake_source_run(struct fake_source *fake, uint64_t count)
{
    fake->submitted += count;
    fake->finished += count;
}

/* Counting short sleeps gives a starved worker as many turns as it would get on an idle machine. */
void fake_source_settle(struct fake_source *fake)
{
    const struct timespec millisecond = {0, GS_MS};
    while (gs_source_live(&fake->source) && fake->emitted < fake->finished)
        nanosleep(&millisecond, NULL);
    for (int i = 0; i < 100; i++)
        nanosleep(&millisecond, NULL);
}
