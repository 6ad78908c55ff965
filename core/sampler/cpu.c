/* A CPU device runs its kernels on threads of the process, so the process's own accounting is the device's.
 */
#include <errno.h>
#include <sys/resource.h>

#include "core/sampler/source.h"
#include "core/wrapping.h"

static const struct gs_quantity quantities[] = {
    {"cpu_user_time", "nanoseconds", .description = "Time that the process's threads ran in user mode"},
    {"cpu_system_time", "nanoseconds", .description = "Time that the kernel ran for the process's threads"},
    {"minor_faults", "count", .description = "Page faults served without input or output"},
    {"major_faults", "count", .description = "Page faults that waited for input or output"},
    {"voluntary_switches", "count", .description = "Context switches because a thread waited"},
    {"involuntary_switches", "count", .description = "Context switches because a thread was preempted"},
};

struct cpu {
    struct gs_accumulator totals[GS_COUNT(quantities)];
};

static uint64_t to_ns(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static bool read_cpu(void *state, uint64_t elapsed_ns, struct gs_reading *reading)
{
    (void)elapsed_ns;
    struct cpu *cpu = state;
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) != 0)
        return gs_reading_remark(reading, "getrusage fails: %s", strerror(errno));
    const uint64_t now[GS_COUNT(quantities)] = {to_ns(usage.ru_utime),     to_ns(usage.ru_stime),
                                                (uint64_t)usage.ru_minflt, (uint64_t)usage.ru_majflt,
                                                (uint64_t)usage.ru_nvcsw,  (uint64_t)usage.ru_nivcsw};
    /* A thread that is ending may be missed for a moment, which would look like a wrap. */
    for (size_t i = 0; i < GS_COUNT(quantities); i++)
        gs_reading_amount(reading, &quantities[i], NULL,
                          gs_accumulate(&cpu->totals[i], GS_MAX(now[i], cpu->totals[i].last)));
    return true;
}

static bool open_cpu(void *state, const struct gs_identity *identity, struct gs_reading *reading)
{
    (void)identity;
    struct cpu *cpu = state;
    for (size_t i = 0; i < GS_COUNT(quantities); i++)
        cpu->totals[i].mask = UINT64_MAX;
    return read_cpu(state, 0, reading);
}

static bool suits(const struct gs_identity *identity)
{
    return identity->is_cpu;
}

const struct gs_sampler_source gs_cpu_source = {
    .name = GS_TEXT("cpu"),
    .scope = "process",
    .quantities = quantities,
    .quantity_count = GS_COUNT(quantities),
    .state_size = sizeof(struct cpu),
    .suits = suits,
    .open = open_cpu,
    .read = read_cpu,
};
