/* Stands in for libnvidia-ml.so.1, with the one device of disguise.c. It shares no declaration with the
 * profiler, so its numbers and layouts are a second reading of NVIDIA's header.
 *
 * FAKE_NVML      faults, any of: no_driver no_permission no_gpm no_power other_device lost stuck
 * FAKE_NVML_LOG  a file that gets a line for each start, shutdown, lookup, allocation and misuse */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define API(name, ...)                                            \
    __attribute__((visibility("default"))) int name(__VA_ARGS__); \
    int name(__VA_ARGS__)

enum {
    INVALID = 2,
    UNSUPPORTED = 3,
    NO_PERMISSION = 4,
    NOT_FOUND = 6,
    NO_DRIVER = 9,
    LOST = 15
};

struct metrics {
    unsigned version, count;
    const double *first_s, *second_s;
    struct {
        unsigned id, status;
        double value;
        const char *short_name, *long_name, *unit;
    } each[333];
};

static atomic_int starts, readings;
static atomic_bool unloaded;

static bool fault(const char *name)
{
    const char *faults = getenv("FAKE_NVML");
    return faults && strstr(faults, name);
}

static int note(const char *line)
{
    const char *path = getenv("FAKE_NVML_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (log) {
        fprintf(log, "%s\n", line);
        fclose(log);
    }
    return 0;
}

static int check(const void *device)
{
    if (device != &starts || starts <= 0 || unloaded)
        note("misuse");
    return fault("lost") && readings > 3 ? LOST : 0;
}

static void unload(void)
{
    unloaded = true;
}

__attribute__((constructor)) static void load(void)
{
    note("load");
    atexit(unload);
}

__attribute__((visibility("default"))) const char *nvmlErrorString(int status);
const char *nvmlErrorString(int status)
{
    static const char *const texts[LOST + 1] = {[NO_PERMISSION] = "Insufficient Permissions",
                                                [NOT_FOUND] = "Not Found",
                                                [NO_DRIVER] = "Driver Not Loaded",
                                                [LOST] = "GPU is lost"};
    return status <= LOST && texts[status] ? texts[status] : "Unknown Error";
}

API(nvmlInit_v2, void)
{
    if (fault("no_driver"))
        return NO_DRIVER;
    starts++;
    return note("start");
}

API(nvmlShutdown, void)
{
    check(&starts);
    starts--;
    return note("shutdown");
}

static int find(const char *given, const char *ours, void **device)
{
    note(given);
    *device = &starts;
    if (fault("no_permission"))
        return NO_PERMISSION;
    return strcmp(given, ours) == 0 && !fault("other_device") ? 0 : NOT_FOUND;
}

API(nvmlDeviceGetHandleByUUID, const char *uuid, void **device)
{
    return find(uuid, "GPU-00010203-0405-0607-0809-0a0b0c0d0e0f", device);
}

API(nvmlDeviceGetHandleByPciBusId_v2, const char *address, void **device)
{
    return find(address, "0001:83:02.1", device);
}

API(nvmlDeviceGetUtilizationRates, void *device, unsigned gpu_and_memory[2])
{
    if (++readings > 1 && fault("stuck"))
        pause();
    gpu_and_memory[0] = 75;
    gpu_and_memory[1] = 25;
    return check(device);
}

API(nvmlDeviceGetClockInfo, void *device, int clock, unsigned *megahertz)
{
    *megahertz = 1000 + 100 * (unsigned)clock;
    return check(device);
}

API(nvmlDeviceGetPowerUsage, void *device, unsigned *milliwatts)
{
    *milliwatts = 250500;
    return fault("no_power") ? UNSUPPORTED : check(device);
}

API(nvmlDeviceGetTemperature, void *device, int sensor, unsigned *celsius)
{
    *celsius = 60;
    return sensor ? INVALID : check(device);
}

API(nvmlDeviceGetMemoryInfo, void *device, unsigned long long total_free_used[3])
{
    memcpy(total_free_used, (unsigned long long[]){80ull << 30, 70ull << 30, 10ull << 30},
           3 * sizeof(long long));
    return check(device);
}

API(nvmlDeviceGetCurrentClocksEventReasons, void *device, unsigned long long *reasons)
{
    *reasons = 0x1 | 0x4; /* idle, and the power cap */
    return check(device);
}

API(nvmlGpmQueryDeviceSupport, void *device, unsigned version_and_answer[2])
{
    version_and_answer[1] = !fault("no_gpm");
    return version_and_answer[0] == 1 ? check(device) : INVALID;
}

API(nvmlGpmSampleAlloc, void **sample)
{
    *sample = calloc(1, sizeof(double));
    return note("allocate");
}

API(nvmlGpmSampleFree, void *sample)
{
    free(sample);
    return note("free");
}

API(nvmlGpmSampleGet, void *device, double *sample_s)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *sample_s = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
    return check(device);
}

/* Each metric's value is its id and a half. */
API(nvmlGpmMetricsGet, struct metrics *metrics)
{
    if (metrics->version != 1 || *metrics->first_s <= 0 || *metrics->second_s - *metrics->first_s <= 0.1)
        note("misuse");
    for (unsigned i = 0; i < metrics->count; i++)
        metrics->each[i].value = metrics->each[i].id + 0.5;
    return 0;
}
