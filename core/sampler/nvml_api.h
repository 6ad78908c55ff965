/* The part of NVIDIA's management library that we use, declared here so that building needs none of its
 * files. */
#ifndef GS_NVML_API_H
#define GS_NVML_API_H

#include "core/sampler/source.h"

enum {
    GS_NVML_NOT_SUPPORTED = 3,
    GS_NVML_GPU_IS_LOST = 15,

    GS_NVML_CLOCK_SM = 1,
    GS_NVML_CLOCK_MEMORY = 2,
    GS_NVML_TEMPERATURE_GPU = 0,

    GS_NVML_SOFTWARE_POWER_CAP = 0x4,
    GS_NVML_HARDWARE_SLOWDOWN = 0x8,
    GS_NVML_SOFTWARE_THERMAL = 0x20,
    GS_NVML_HARDWARE_THERMAL = 0x40,
    GS_NVML_POWER_BRAKE = 0x80,

    GS_GPM_VERSION = 1,
    GS_GPM_SM_UTILIZATION = 2,
    GS_GPM_SM_OCCUPANCY = 3,
    GS_GPM_TENSOR_UTILIZATION = 5,
    GS_GPM_DRAM_BANDWIDTH = 10,
    /* NVIDIA's array grows from release to release under one version number, so ours has room to spare. */
    GS_GPM_METRIC_ROOM = 1024,
};

struct gs_nvml_utilization {
    unsigned gpu_percent, memory_percent;
};

struct gs_nvml_memory {
    unsigned long long total_bytes, free_bytes, used_bytes;
};

struct gs_gpm_support {
    unsigned version, is_supported;
};

struct gs_gpm_metric {
    unsigned id;
    int status;
    double value;
    char *names[3];
};

struct gs_gpm_request {
    unsigned version, count;
    void *earlier, *later;
    struct gs_gpm_metric metrics[GS_GPM_METRIC_ROOM];
};

/* X(name after "nvml", parameters). Each returns 0 or an error. */
#define GS_NVML_FUNCTIONS(X)                                                              \
    X(Init_v2, (void))                                                                    \
    X(Shutdown, (void))                                                                   \
    X(DeviceGetHandleByUUID, (const char *uuid, void **device))                           \
    X(DeviceGetHandleByPciBusId_v2, (const char *address, void **device))                 \
    X(DeviceGetUtilizationRates, (void *device, struct gs_nvml_utilization *utilization)) \
    X(DeviceGetClockInfo, (void *device, int clock, unsigned *megahertz))                 \
    X(DeviceGetPowerUsage, (void *device, unsigned *milliwatts))                          \
    X(DeviceGetTemperature, (void *device, int sensor, unsigned *celsius))                \
    X(DeviceGetMemoryInfo, (void *device, struct gs_nvml_memory *memory))                 \
    X(DeviceGetCurrentClocksThrottleReasons, (void *device, unsigned long long *reasons)) \
    X(GpmQueryDeviceSupport, (void *device, struct gs_gpm_support *support))              \
    X(GpmSampleAlloc, (void **sample))                                                    \
    X(GpmSampleFree, (void *sample))                                                      \
    X(GpmSampleGet, (void *device, void *sample))                                         \
    X(GpmMetricsGet, (struct gs_gpm_request * request))

#define GS_NVML_MEMBER(name, parameters) int(*name) parameters;

/* Starts zeroed. A function that the library lacks is null. */
struct gs_nvml {
    GS_NVML_FUNCTIONS(GS_NVML_MEMBER)
    const char *(*ErrorString)(int status);
    bool started;
    void *device;
};

#define GS_NVML_CALL(nvml, name, ...) ((nvml)->name ? (nvml)->name(__VA_ARGS__) : GS_NVML_NOT_SUPPORTED)

bool gs_nvml_suits(const struct gs_identity *identity);
/* Loads and starts the library, and finds the device. Needs closing even after a failure. */
bool gs_nvml_open(struct gs_nvml *nvml, const struct gs_identity *identity, struct gs_reading *reading);
void gs_nvml_close(struct gs_nvml *nvml);
/* Returns whether `status` is success, and otherwise remarks that NVML cannot do `what`. */
bool gs_nvml_check(const struct gs_nvml *nvml, int status, const char *what, struct gs_reading *reading);

#endif
