/* What NVML says of any NVIDIA device. Each value is the library's latest at the end of the interval. */
#include "core/sampler/nvml_api.h"

#define ZERO_CELSIUS_KELVIN 273.15

enum {
    GPU_BUSY,
    MEMORY_BUSY,
    SM_CLOCK,
    MEMORY_CLOCK,
    POWER,
    TEMPERATURE,
    MEMORY_USED,
    POWER_THROTTLED,
    HEAT_THROTTLED,
    SLOWED,
    QUANTITIES
};

static const struct gs_quantity quantities[QUANTITIES] = {
    [GPU_BUSY] = {"gpu_busy", "percent", "Share of time that any kernel ran", .is_level = true},
    [MEMORY_BUSY] = {"memory_busy", "percent", "Share of time that device memory was read or written",
                     .is_level = true},
    [SM_CLOCK] = {"sm_clock", "hertz", "The multiprocessors' clock", .is_level = true},
    [MEMORY_CLOCK] = {"memory_clock", "hertz", "The memory's clock", .is_level = true},
    [POWER] = {"power", "watts", "Power drawn by the GPU and its memory", .is_level = true},
    [TEMPERATURE] = {"temperature", "kelvin", "Temperature of the die", .is_level = true},
    [MEMORY_USED] = {"memory_used", "bytes", "Device memory allocated or reserved", .is_level = true},
    [POWER_THROTTLED] = {"throttled_by_power", "percent",
                         "Share of time that a power limit held the clocks down", .is_level = true},
    [HEAT_THROTTLED] = {"throttled_by_heat", "percent", "Share of time that temperature held the clocks down",
                        .is_level = true},
    [SLOWED] = {"throttled_by_hardware", "percent",
                "Share of time that the hardware cut the clocks by half or more", .is_level = true},
};

struct query {
    const struct gs_nvml *nvml;
    struct gs_reading *reading;
    bool lost;
};

/* A device offers only some values, which is no failure. */
static void put(struct query *query, int status, int quantity, double level)
{
    query->lost |= status == GS_NVML_GPU_IS_LOST;
    if (status != GS_NVML_NOT_SUPPORTED &&
        gs_nvml_check(query->nvml, status, "read every counter", query->reading))
        gs_reading_level(query->reading, &quantities[quantity], NULL, level);
}

static void read_throttling(struct query *query)
{
    unsigned long long reasons = 0;
    int status =
        GS_NVML_CALL(query->nvml, DeviceGetCurrentClocksThrottleReasons, query->nvml->device, &reasons);
    put(query, status, POWER_THROTTLED,
        reasons & (GS_NVML_SOFTWARE_POWER_CAP | GS_NVML_POWER_BRAKE) ? 100 : 0);
    put(query, status, HEAT_THROTTLED,
        reasons & (GS_NVML_SOFTWARE_THERMAL | GS_NVML_HARDWARE_THERMAL) ? 100 : 0);
    put(query, status, SLOWED, reasons & GS_NVML_HARDWARE_SLOWDOWN ? 100 : 0);
}

static bool read_nvml(void *state, uint64_t elapsed_ns, struct gs_reading *reading)
{
    (void)elapsed_ns;
    const struct gs_nvml *nvml = state;
    struct query query = {nvml, reading, false};
    struct gs_nvml_utilization utilization = {0};
    int status = GS_NVML_CALL(nvml, DeviceGetUtilizationRates, nvml->device, &utilization);
    put(&query, status, GPU_BUSY, utilization.gpu_percent);
    put(&query, status, MEMORY_BUSY, utilization.memory_percent);
    unsigned number = 0;
    status = GS_NVML_CALL(nvml, DeviceGetClockInfo, nvml->device, GS_NVML_CLOCK_SM, &number);
    put(&query, status, SM_CLOCK, number * 1e6);
    status = GS_NVML_CALL(nvml, DeviceGetClockInfo, nvml->device, GS_NVML_CLOCK_MEMORY, &number);
    put(&query, status, MEMORY_CLOCK, number * 1e6);
    status = GS_NVML_CALL(nvml, DeviceGetPowerUsage, nvml->device, &number);
    put(&query, status, POWER, number / 1e3);
    status = GS_NVML_CALL(nvml, DeviceGetTemperature, nvml->device, GS_NVML_TEMPERATURE_GPU, &number);
    put(&query, status, TEMPERATURE, number + ZERO_CELSIUS_KELVIN);
    struct gs_nvml_memory memory = {0};
    status = GS_NVML_CALL(nvml, DeviceGetMemoryInfo, nvml->device, &memory);
    put(&query, status, MEMORY_USED, (double)memory.used_bytes);
    read_throttling(&query);
    return !query.lost;
}

static bool open_nvml(void *state, const struct gs_identity *identity, struct gs_reading *reading)
{
    return gs_nvml_open(state, identity, reading) && read_nvml(state, 0, reading) &&
           (reading->count || gs_reading_remark(reading, "NVML has no counters for the device"));
}

static void close_nvml(void *state)
{
    gs_nvml_close(state);
}

const struct gs_sampler_source gs_nvml_source = {
    .name = GS_TEXT("nvml"),
    .scope = "device",
    .quantities = quantities,
    .quantity_count = QUANTITIES,
    .state_size = sizeof(struct gs_nvml),
    .is_slow = true,
    .suits = gs_nvml_suits,
    .open = open_nvml,
    .read = read_nvml,
    .close = close_nvml,
};
